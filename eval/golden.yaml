# What `tooldeps validate` asks of a graph. docs/evaluation.md describes the format.
version: 1

# A group applies where the graph has its toolkit. The prefix tells Composio's `github` from an
# MCP server of the same name.
must_have:
  - toolkit: googlesuper
    prefix: GOOGLESUPER_
    edges:
      - {from: GOOGLESUPER_LIST_THREADS, to: GOOGLESUPER_REPLY_TO_THREAD, input: thread_id}
      - {from: GOOGLESUPER_LIST_THREADS, to: GOOGLESUPER_FETCH_MESSAGE_BY_THREAD_ID, input: thread_id}
      - {from: GOOGLESUPER_SEARCH_PEOPLE, to: GOOGLESUPER_SEND_EMAIL, input: recipient_email}
      - {from: GOOGLESUPER_GET_CONTACTS, to: GOOGLESUPER_SEND_EMAIL, input: recipient_email}
      - {from: GOOGLESUPER_LIST_DRAFTS, to: GOOGLESUPER_DELETE_DRAFT, input: draft_id}
      - {from: GOOGLESUPER_FIND_FILE, to: GOOGLESUPER_EDIT_FILE, input: file_id}
      - {from: GOOGLESUPER_LIST_LABELS, to: GOOGLESUPER_BATCH_MODIFY_MESSAGES, input: addLabelIds}
      - {from: GOOGLESUPER_FETCH_EMAILS, to: GOOGLESUPER_ADD_LABEL_TO_EMAIL, input: message_id}
      - {from: GOOGLESUPER_LIST_CALENDARS, to: GOOGLESUPER_CREATE_EVENT, input: calendar_id}
  - toolkit: github
    prefix: GITHUB_
    edges:
      - {from: GITHUB_LIST_ARTIFACTS_FOR_A_REPOSITORY, to: GITHUB_DOWNLOAD_AN_ARTIFACT, input: artifact_id}

must_not_have:
  self_edges: true
  heuristic_edges_on: [owner, repo, name, id, org, username]
  cross_toolkit_edges: true
  destructive_fan_out_over: 5
