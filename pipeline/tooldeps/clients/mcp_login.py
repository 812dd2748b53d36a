"""Signing in to a remote MCP server, and using its tokens. The SDK does the OAuth."""

import secrets
from collections.abc import Awaitable, Callable, Sequence

from mcp.client.oauth import (
    Challenge,
    FileOAuthStore,
    OAuthApp,
    StoreKey,
    UserAuth,
    authorize_in_browser,
)

from tooldeps.storage.files import private_folder

# With no browser here, nothing listens: the user copies the address from the page that fails.
_UNHEARD_REDIRECT = "http://127.0.0.1:8976/{issuer_hash}/callback"


class _Store:
    """Makes no file until there is a token to keep."""

    def __init__(self) -> None:
        self._folder = private_folder() / "tokens"
        self._opened: FileOAuthStore | None = None

    async def get(self, key: StoreKey, /) -> str | None:
        return await self._file().get(key) if self._folder.exists() else None

    async def compare_and_set(
        self, key: StoreKey, expected: str | None, value: str | None, ttl: int | None, /
    ) -> bool:
        return await self._file().compare_and_set(key, expected, value, ttl)

    def _file(self) -> FileOAuthStore:
        if self._opened is None:
            self._folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._opened = FileOAuthStore(self._folder, encryption_key=None)
        return self._opened


def auth_for(url: str) -> UserAuth:
    """It sends and refreshes the stored token, to that URL alone, and never opens a browser."""
    app = OAuthApp("tooldeps", store=_Store(), redirect_uri=None)
    return app.auth(url, user_id="local")


async def sign_in(
    url: str,
    challenge: Challenge | None,
    scopes: Sequence[str],
    ask: Callable[[str], Awaitable[str]] | None,
) -> None:
    """`ask` shows the user an address, and returns the one that their browser was sent on to."""
    auth = auth_for(url)
    if scopes:
        params = dict(challenge.params if challenge else {})
        wanted = " ".join(dict.fromkeys([*params.get("scope", "").split(), *scopes]))
        params |= {"error": "insufficient_scope", "scope": wanted}
        challenge = Challenge(server_url=url, params=params)
    if ask is None:
        await authorize_in_browser(auth, challenge)
        return
    session = secrets.token_hex(16)
    request = await auth.start_authorization(
        challenge, session_id=session, redirect_uri=_UNHEARD_REDIRECT
    )
    await auth.finish_authorization(await ask(request.url), session_id=session)
