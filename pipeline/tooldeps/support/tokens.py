"""The size of a text for a model, with no tokenizer."""


def estimated_tokens(text: str) -> int:
    """Four bytes to a token holds for JSON in English, and nearly so for Chinese."""
    return len(text.encode(errors="replace")) // 4
