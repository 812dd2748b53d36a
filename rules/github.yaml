# Composio's GitHub toolkit: what its names and descriptions leave unsaid.
# The first `only` rule that matches an input settles it, so narrow rules come first.
version: 1
toolkit: github
source: composio

add:
  # Actions, Codespaces and Dependabot each keep their own secrets and encryption keys.
  - from: GITHUB_LIST_ORGANIZATION_CODESPACES_SECRETS
    to: [GITHUB_*ORG_DEV_ENV*, GITHUB_LIST_SELECTED_REPOSITORIES_FOR_AN_ORGANIZATION_SECRET]
    input: secret_name
    only: true
    reason: It lists the organization's Codespaces secrets.
  - from: GITHUB_LIST_REPO_SECRETS_WITHOUT_VALUES
    to: [GITHUB_*_DEV_ENV_SECRET, GITHUB_*_DEV_SECRET, GITHUB_*_CODESPACE_SECRET_BY_NAME]
    input: secret_name
    only: true
    reason: It lists the repository's Codespaces secrets.
  - from: GITHUB_LIST_ORG_SECRETS_WITHOUT_VALUES
    to:
      - GITHUB_*_ORG_SECRET_WITH_SELECTED_VISIBILITY
      - GITHUB_CREATE_UPDATE_ORG_SECRET_WITH_LIB_SODIUM
      - GITHUB_GET_SINGLE_ORG_SECRET_WITHOUT_DECRYPTION
      - GITHUB_LIST_SELECTED_REPOSITORIES_FOR_SECRET_ACCESS
      - GITHUB_REMOVE_ORG_SECRET_BY_NAME
      - GITHUB_REPLACE_ORG_SECRET_VISIBILITY_TO_SELECTED
    input: secret_name
    only: true
    reason: It lists the organization's Dependabot secrets.
  - from: GITHUB_LIST_REPOSITORY_SECRETS_WITHOUT_DECRYPTING
    to: [GITHUB_*_SECRET_WITH_ENCRYPTED_VALUE, GITHUB_*_DEPENDEBOT_*, GITHUB_*_SECRET_SECURELY]
    input: secret_name
    only: true
    reason: It lists the repository's Dependabot secrets.
  - from: GITHUB_LIST_ORGANIZATION_SECRETS
    to: [GITHUB_*_ORGANIZATION_SECRET, GITHUB_*_ORG_SECRET*, GITHUB_MANAGE_SECRETS_*]
    input: secret_name
    only: true
    reason: It lists the organization's Actions secrets.
  - from: GITHUB_GET_PUBLIC_KEY_FOR_SECRET_ENCRYPTION
    to: GITHUB_*_DEV_SECRET
    input: key_id
    only: true
    reason: It gives the key that encrypts a repository's Codespaces secrets.
  - from: GITHUB_GET_REPOSITORY_PUBLIC_KEY_FOR_ENCRYPTION
    to: GITHUB_*_SECRET_WITH_ENCRYPTED_VALUE
    input: key_id
    only: true
    reason: It gives the key that encrypts a repository's Dependabot secrets.

  # Git objects
  - from: [GITHUB_LIST_MATCHING_REFERENCES, GITHUB_GET_A_REFERENCE, GITHUB_CREATE_A_TAG_OBJECT]
    input: tag_sha
    only: true
    reason: A tag's reference points at the tag object; the list of tags gives commits instead.
  - from: [GITHUB_LIST_MATCHING_REFERENCES, GITHUB_LIST_BRANCHES]
    to: [GITHUB_GET_A_REFERENCE, GITHUB_UPDATE_A_REFERENCE, GITHUB_DELETE_A_REFERENCE]
    input: ref
    only: true
    reason: A reference is a branch or a tag, under heads/ or tags/.
  - from: [GITHUB_LIST_BRANCHES, GITHUB_LIST_REPOSITORY_TAGS]
    to: [GITHUB_LIST_MATCHING_REFERENCES, GITHUB_CREATE_A_WORKFLOW_DISPATCH_EVENT]
    input: ref
    only: true
    reason: The reference is a branch or a tag.
  - from: [GITHUB_LIST_BRANCHES, GITHUB_LIST_COMMITS, GITHUB_LIST_REPOSITORY_TAGS]
    input: [ref, basehead]
    only: true
    reason: The reference is a branch, a commit or a tag.
  - from: GITHUB_LIST_BRANCHES
    input: [base, head]
    only: true
    reason: The value is the name of a branch.
  - from: GITHUB_LIST_GIST_COMMITS
    to: GITHUB_*_GIST_*
    input: sha
    only: true
    reason: Each commit of a gist is one of its revisions.
  - from: GITHUB_GET_REPOSITORY_CONTENT
    to: [GITHUB_*_FILE, GITHUB_*_FILE_CONTENTS]
    input: sha
    only: true
    reason: Reading a file gives the sha of its current blob.
  - from: GITHUB_LIST_PULL_REQUESTS
    to: GITHUB_*_PULL_REQUEST*
    input: [sha, expected_head_sha]
    only: true
    reason: A pull request carries the sha of its head.
  - from: GITHUB_LIST_COMMITS_ON_A_PULL_REQUEST
    to: GITHUB_*_PULL_REQUEST
    input: commit_id
    only: true
    reason: The commit must be one of the pull request's own.
  - from: GITHUB_LIST_COMMITS
    to: [GITHUB_CREATE_A_COMMIT_STATUS, GITHUB_CREATE_A_TAG_OBJECT]
    input: [sha, object]
    only: true
    reason: The value is the sha of a commit.
  - from: GITHUB_LIST_RELEASES
    to: GITHUB_GET_A_RELEASE_BY_TAG_NAME
    input: tag
    reason: Each release names its tag.

  # Ids of repositories, accounts and issues, which people know only by name
  - from: [GITHUB_GET_A_REPOSITORY, GITHUB_LIST_ORGANIZATION_REPOSITORIES]
    to: GITHUB_*ORG*
    input: [repository_id, selected_repository_ids]
    only: true
    reason: It gives a repository's numeric id.
  - from: [GITHUB_GET_A_REPOSITORY, GITHUB_LIST_REPOSITORIES_FOR_THE_AUTHENTICATED_USER]
    input: [repository_id, repository_ids, selected_repository_ids, subscribableId]
    only: true
    reason: It gives a repository's numeric id and node id.
  - from: [GITHUB_GET_A_USER, GITHUB_SEARCH_USERS]
    input: [account_id, userId, user_id, sponsor_id, sponsorable_id]
    only: true
    reason: It gives an account's numeric id and node id.
  - from: [GITHUB_GET_AN_ORGANIZATION, GITHUB_LIST_ORGANIZATIONS_FOR_THE_AUTHENTICATED_USER]
    input: organizationId
    only: true
    reason: It gives an organization's node id.
  - from: [GITHUB_GET_AN_ISSUE, GITHUB_LIST_REPOSITORY_ISSUES]
    input: [issue_id, sub_issue_id]
    only: true
    reason: It gives an issue's id, which is not its number.
  - from: [GITHUB_GET_A_REPOSITORY, GITHUB_SEARCH_GITHUB_GRAPHQL]
    to: [GITHUB_*_NODE, GITHUB_*_NODES_*, GITHUB_UPDATE_USER_LISTS_FOR_ITEM]
    input: [id, ids, item_id]
    only: true
    reason: Its result carries node ids.
  - from: GITHUB_LIST_PULL_REQUESTS
    input: pull_number
    only: true
    reason: It lists pull requests by number.
  - from: GITHUB_LIST_LABELS_FOR_A_REPOSITORY
    to: GITHUB_*_ISSUE
    input: labels
    only: true
    reason: An issue can take any label of its repository.
  - from: GITHUB_LIST_REPOSITORY_COLLABORATORS
    to: GITHUB_REQUEST_*
    input: reviewers
    only: true
    reason: A reviewer must be a collaborator.
  - from: GITHUB_LIST_TEAMS
    input: team_slug
    only: true
    reason: It lists all teams of the organization, with their slugs.
  - from: [GITHUB_LIST_GISTS_FOR_THE_AUTHENTICATED_USER, GITHUB_LIST_GISTS_FOR_A_USER]
    input: gist_id
    only: true
    reason: It lists gists with their ids.
  - from: GITHUB_GET_COMMIT_AUTHORS
    input: author_id
    only: true
    reason: The author is one found by a source import.
  - from: GITHUB_LIST_ORGANIZATION_MEMBERS
    input: selected_usernames
    only: true
    reason: The users are members of the organization.
  - from: GITHUB_LIST_APP_INSTALLATIONS
    input: [app_slug, client_id, apps, app_id]
    only: true
    reason: Each installation names its app's slug, id and client id.

  # Values that only the call that made them returns, or a list of something else
  - from: GITHUB_EXPORT_A_CODESPACE_FOR_THE_AUTHENTICATED_USER
    input: export_id
    only: true
    reason: Starting an export returns its id.
  - from: GITHUB_CREATE_A_GITHUB_PAGES_DEPLOYMENT
    input: pages_deployment_id
    only: true
    reason: Starting a Pages deployment returns its id.
  - from: [GITHUB_LIST_CODE_SCANNING_ANALYSES_FOR_A_REPOSITORY, GITHUB_UPLOAD_SARIF_ANALYSIS]
    input: sarif_id
    only: true
    reason: An upload returns its id, and each analysis names the upload that it came from.
  - from: GITHUB_CREATE_VIEW_FOR_USER_PROJECT
    to: GITHUB_*_FOR_USER
    input: view_number
    only: true
    reason: Creating a view returns its number; no tool lists views.
  - from: [GITHUB_LIST_ARTIFACTS_FOR_A_REPOSITORY, GITHUB_LIST_RELEASE_ASSETS]
    input: subject_digest
    only: true
    reason: Artifacts and release assets carry their digest.
  - from: GITHUB_LIST_ORG_RESOURCE_ACCESS_TOKENS
    input: [pat_id, pat_ids]
    only: true
    reason: It lists the tokens that have access to the organization.
  - from: GITHUB_LIST_CODE_SCANNING_ALERTS_FOR_A_REPOSITORY
    to: GITHUB_*_CODE_SCANNING_*
    input: alert_number
    only: true
    reason: Code scanning numbers its alerts apart from secret scanning.
  - from: GITHUB_LIST_CODEQL_DATABASES_FOR_A_REPOSITORY
    to: GITHUB_GET_CODEQL_DATABASE
    input: language
    reason: A repository has one database for each language.
  - from: [GITHUB_LIST_CHECK_RUNS_FOR_A_REF, GITHUB_GET_COMMIT_STATUSES]
    to: [GITHUB_ADD_*, GITHUB_SET_*]
    input: contexts
    only: true
    reason: A context is the name of a check run or a commit status.
  - from: GITHUB_LIST_COMMONLY_USED_LICENSES
    input: [license, license_template]
    only: true
    reason: It lists licences by key.
  - from: [GITHUB_LIST_ORGANIZATION_PROJECTS, GITHUB_LIST_USER_PROJECTS]
    to: [GITHUB_DELETE_PROJECT, GITHUB_CLEAR_PROJECT_V2_*]
    input: [project_id, projectId]
    only: true
    reason: It gives a project's node id, which is not its number.
  - from: [GITHUB_LIST_ORGANIZATION_PROJECTS, GITHUB_LIST_REPOSITORY_PROJECTS]
    input: project_id
    only: true
    reason: It lists projects with their ids.

forbid:
  - input: [event, events, add_events, remove_events, permission, twitter_username]
    reason: These are fixed choices or free text, not the things that tools list.
  - to: GITHUB_*_RELEASE_ASSET
    input: label
    reason: An asset's label is its display name.
  - input: [config__*, conditions__*, author__*, committer__*]
    reason: The caller writes these settings.
  - input: [oidc_token, access_token, migration_id, migrationId]
    reason: These are issued outside this toolkit.
  - from: GITHUB_LIST_ENVIRONMENT_CUSTOM_DEPLOYMENT_RULES
    input: protection_rule_id
    reason: It lists the apps that could protect an environment, not the rules in force.

resolutions:
  - tool: GITHUB_CREATE_A_REFERENCE
    input: ref
    resolution: user
    reason: The caller names the new reference.
  - tool: GITHUB_*_RUNNER*
    input: labels
    resolution: user
    reason: A runner's custom labels are free text.
  - input: [login, user_login, repo_name, target_user, template_owner, new_owner]
    resolution: user
    reason: It names an account or a repository, which the user states.

services:
  - {name: codespaces, tool: [GITHUB_*CODESPACE*, GITHUB_*_DEV_*, GITHUB_*MACHINE_TYPES*]}
  - {name: secrets, tool: [GITHUB_*SECRET*, GITHUB_*VARIABLE*, GITHUB_GET_*PUBLIC_KEY*]}
  - {name: reactions, tool: GITHUB_*REACTION*}
  - {name: gists, tool: GITHUB_*GIST*}
  - {name: projects, tool: GITHUB_*PROJECT*}
  - {name: packages, tool: GITHUB_*PACKAGE*}
  - {name: webhooks, tool: GITHUB_*WEBHOOK*}
  - {name: pages, tool: [GITHUB_*_PAGES_*]}
  - {name: runners, tool: GITHUB_*RUNNER*}
  - name: actions
    tool: [GITHUB_*WORKFLOW*, GITHUB_*ACTIONS*, GITHUB_*ARTIFACT*, GITHUB_*CACHE*, GITHUB_*OIDC*]
  - {name: deployments, tool: [GITHUB_*DEPLOYMENT*, GITHUB_*ENVIRONMENT*]}
  - name: branch protection
    tool:
      [GITHUB_*PROTECT*, GITHUB_*ACCESS_RESTRICTIONS, GITHUB_*STATUS_CHECK*, GITHUB_*_RULE*]
  - {name: checks, tool: [GITHUB_*CHECK_RUN*, GITHUB_*CHECK_SUITE*]}
  - name: security
    tool:
      - GITHUB_*SCANNING*
      - GITHUB_*SECURITY*
      - GITHUB_*VULN*
      - GITHUB_*CODEQL*
      - GITHUB_*SARIF*
      - GITHUB_*ATTESTATION*
      - GITHUB_*SBOM*
      - GITHUB_*_DEPENDENCY_*
  - {name: search, tool: GITHUB_SEARCH_*}
  - name: pull requests
    tool: [GITHUB_*PULL_REQUEST*, GITHUB_*REVIEW_COMMENT*, GITHUB_*PENDING_REVIEW]
  - name: issues
    tool: [GITHUB_*ISSUE*, GITHUB_*LABEL*, GITHUB_*MILESTONE*, GITHUB_*ASSIGNEE*]
  - {name: releases, tool: GITHUB_*RELEASE*}
  - {name: teams, tool: [GITHUB_*TEAM*, GITHUB_*DISCUSSION*]}
  - name: git
    tool:
      - GITHUB_*COMMIT*
      - GITHUB_*BRANCH*
      - GITHUB_*_A_REFERENCE
      - GITHUB_*_REFERENCES
      - GITHUB_*_TAG*
      - GITHUB_*_TREE
      - GITHUB_*_BLOB
      - GITHUB_*_FILE*
      - GITHUB_*_CONTENT
  - {name: apps, tool: [GITHUB_*_APP*, GITHUB_*TOKEN*, GITHUB_*INSTALLATION*]}
  - name: activity
    tool:
      - GITHUB_*EVENTS*
      - GITHUB_*NOTIFICATION*
      - GITHUB_*THREAD*
      - GITHUB_*STAR*
      - GITHUB_*WATCH*
      - GITHUB_*SUBSCRIPTION*
  - {name: sponsors, tool: GITHUB_*SPONSOR*}
  - {name: classroom, tool: [GITHUB_*CLASSROOM*, GITHUB_*ASSIGNMENT*]}
  - {name: organizations, tool: GITHUB_*_ORG*}
  - name: repositories
    tool: [GITHUB_*REPO*, GITHUB_*FORK*, GITHUB_*DEPLOY_KEY*, GITHUB_*AUTOLINK*]
  - {name: users, tool: [GITHUB_*USER*, GITHUB_*EMAIL*, GITHUB_*FOLLOW*]}
  - {name: general, tool: GITHUB_*}
