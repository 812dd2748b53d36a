# Composio's Google toolkit: what its names and descriptions leave unsaid.
# The first `only` rule that matches an input settles it, so narrow rules come first.
version: 1
toolkit: googlesuper
source: composio

aliases:
  - {input: [parentId, addParents, removeParents, parents], entity: folder}
  - {input: [presentationId, template_presentation_id], entity: file}

add:
  # Gmail and Contacts
  - from: [GOOGLESUPER_FETCH_EMAILS]
    input: [message_id, messageIds]
    only: true
    reason: Each email that it finds has a message id.
  - from: [GOOGLESUPER_LIST_THREADS, GOOGLESUPER_FETCH_EMAILS]
    input: thread_id
    only: true
    reason: Threads, and the emails in them, carry the thread id.
  - from: [GOOGLESUPER_FETCH_MESSAGE_BY_MESSAGE_ID, GOOGLESUPER_FETCH_EMAILS]
    to: GOOGLESUPER_GET_ATTACHMENT
    input: [attachment_id, file_name]
    only: true
    reason: A message lists its attachments by id and file name.
  - from: GOOGLESUPER_LIST_LABELS
    input: [addLabelIds, removeLabelIds, add_label_ids, remove_label_ids, label_ids]
    only: true
    reason: It gives the id behind each label's name.
  - from: [GOOGLESUPER_SEARCH_PEOPLE, GOOGLESUPER_GET_CONTACTS]
    input:
      [recipient_email, recipients, extra_recipients, cc, bcc, attendees, email, emails, email_address]
    only: true
    reason: It finds a person's address from their name.
  - from: [GOOGLESUPER_SEARCH_PEOPLE, GOOGLESUPER_GET_CONTACTS]
    to: GOOGLESUPER_ACL_INSERT
    input: scope
    reason: Access for a person is granted by their address.

  # Calendar and Drive
  - from: [GOOGLESUPER_EVENTS_LIST, GOOGLESUPER_FIND_EVENT]
    input: iCalUID
    only: true
    reason: Each event carries its iCalendar id.
  - from: [GOOGLESUPER_EVENTS_WATCH, GOOGLESUPER_CALENDAR_LIST_WATCH, GOOGLESUPER_ACL_WATCH]
    to: GOOGLESUPER_CHANNELS_STOP
    input: [id, resourceId]
    only: true
    reason: Starting a Calendar watch returns the channel.
  - from: [GOOGLESUPER_WATCH_FILE, GOOGLESUPER_WATCH_CHANGES]
    to: GOOGLESUPER_STOP_WATCH_CHANNEL
    input: [id, resourceId]
    only: true
    reason: Starting a Drive watch returns the channel.
  - from: GOOGLESUPER_GET_CHANGES_START_PAGE_TOKEN
    to: GOOGLESUPER_*_CHANGES
    input: [pageToken, page_token]
    only: true
    reason: A feed of changes starts from this token.

  # Sheets, Docs, Slides and Meet
  - from: GOOGLESUPER_GET_SPREADSHEET_INFO
    input: [sheet_id, sheetId, worksheet_id, rangeSheetId]
    only: true
    reason: A spreadsheet's metadata gives each sheet's numeric id.
  - from: [GOOGLESUPER_VALUES_GET, GOOGLESUPER_BATCH_GET]
    input: [target_column, search_column, keyColumn]
    only: true
    reason: Reading the header row gives the column names.
  - from: GOOGLESUPER_GET_DOCUMENT_BY_ID
    input: [header_id, footer_id, deleteNamedRange]
    reason: A document holds its headers, footers and named ranges.
  - from: GOOGLESUPER_GET_DOCUMENT_BY_ID
    to: GOOGLESUPER_*_TABLE_*
    input: [tableCellLocation, tableRange, updateTableRowStyle, requests]
    only: true
    reason: Only the document's structure gives the index at which a table starts.
  - from: GOOGLESUPER_GET_DOCUMENT_BY_ID
    input: [segment_id, segmentId, rangeSegmentId]
    only: true
    reason: A segment is one of a document's headers, footers or footnotes.
  - from: GOOGLESUPER_PRESENTATIONS_GET
    input: pageObjectId
    only: true
    reason: A presentation holds its pages.
  - from: [GOOGLESUPER_LIST_CONFERENCE_RECORDS, GOOGLESUPER_CREATE_MEET]
    input: space_name
    only: true
    reason: A new meeting returns its space, and each past conference names one.

  # Maps
  - from: [GOOGLESUPER_TEXT_SEARCH, GOOGLESUPER_GEOCODE_ADDRESS_WITH_QUERY]
    input: [latitude, longitude, origin_address, destination_address, origins, destinations]
    only: true
    reason: It turns a place's name into an address and coordinates.
  - from: [GOOGLESUPER_TEXT_SEARCH, GOOGLESUPER_GEOCODE_ADDRESS_WITH_QUERY]
    to: [GOOGLESUPER_GET_DIRECTION, GOOGLESUPER_*_AERIAL_VIDEO]
    input: [origin, destination, address]
    only: true
    reason: It turns a place's name into an address.
  - from: [GOOGLESUPER_TEXT_SEARCH, GOOGLESUPER_AUTOCOMPLETE]
    input: place_id
    only: true
    reason: Each place that it finds has an id.
  - from: [GOOGLESUPER_GET_PLACE_DETAILS, GOOGLESUPER_TEXT_SEARCH]
    input: photo_reference
    only: true
    reason: A place lists its photos.

  # Analytics
  - from: [GOOGLESUPER_LIST_ACCOUNT_SUMMARIES, GOOGLESUPER_LIST_ACCOUNTS_V1_BETA]
    to: GOOGLESUPER_LIST_PROPERTIES_FILTERED
    input: filter
    only: true
    reason: The filter names the account that holds the properties.
  - from: GOOGLESUPER_LIST_ACCOUNT_SUMMARIES
    input: [property, propertyId]
    reason: Each account's summary lists its properties, and it needs no input.
  - from: GOOGLESUPER_GET_METADATA
    to: GOOGLESUPER_RUN_*
    input: [dimensions, metrics]
    only: true
    reason: It lists the dimensions and metrics that a property offers.
  - from: GOOGLESUPER_LIST_DATA_STREAMS
    input: measurement_id
    only: true
    reason: A web data stream has a measurement id.
  - from: GOOGLESUPER_LIST_MEASUREMENT_PROTOCOL_SECRETS
    input: api_secret
    only: true
    reason: It lists a data stream's secrets with their values.

resolutions:
  - tool: GOOGLESUPER_*WATCH*
    input: [id, channel_id]
    resolution: user
    reason: The caller names the notification channel that a watch opens.
  - input: [userId, user_id]
    resolution: user
    reason: It says whose data the call is about, nearly always the caller's own.
  - tool: GOOGLESUPER_*_EVENTS
    input: client_id
    resolution: user
    reason: The sender's own site or app assigns it.
  - tool: GOOGLESUPER_CREATE_*AUDIENCE*
    input: dimensions
    resolution: user
    reason: Audience lists take a few fixed dimensions.
  - tool: GOOGLESUPER_LIST_PROPERTIES_FILTERED
    input: filter
    resolution: tool
    reason: It must hold an account's id.

forbid:
  - from: GOOGLESUPER_LIST_LABELS
    to: [GOOGLESUPER_*FILE*, GOOGLESUPER_*_CHANGES]
    reason: Gmail's labels are not Drive's.
  - input: ["*ExtendedProperty", includePermissionsForView, include_permissions_for_view]
    reason: These are filters in a syntax of their own.
  - from: GOOGLESUPER_*PARTICIPANT_SESSION*
    to: [GOOGLESUPER_*TILE*, GOOGLESUPER_*PLACE*, GOOGLESUPER_AUTOCOMPLETE]
    reason: A session in a meeting is not one of Maps.

# OAuth scopes give most services. These correct the tools whose scopes are shared or missing.
services:
  - name: gmail
    tool:
      [GOOGLESUPER_*DELETE_MESSAGE*, GOOGLESUPER_*_DRAFT, GOOGLESUPER_*_THREAD*, GOOGLESUPER_PATCH_LABEL]
  - name: maps
    tool:
      - GOOGLESUPER_*GEO*
      - GOOGLESUPER_*PLACE_DETAILS
      - GOOGLESUPER_PLACE_*
      - GOOGLESUPER_*ROUTE*
      - GOOGLESUPER_*TILE*
      - GOOGLESUPER_*AERIAL*
      - GOOGLESUPER_*_API
      - GOOGLESUPER_*_SEARCH
      - GOOGLESUPER_AUTOCOMPLETE
      - GOOGLESUPER_GET_DIRECTION
  - {name: tasks, tool: [GOOGLESUPER_MOVE_TASK, GOOGLESUPER_UPDATE_TASK*]}
  - {name: slides, tool: [GOOGLESUPER_*PRESENTATION*, GOOGLESUPER_*SLIDES*, GOOGLESUPER_*THUMBNAIL*]}
  - name: sheets
    tool:
      - GOOGLESUPER_*SHEET*
      - GOOGLESUPER_*VALUES*
      - GOOGLESUPER_*_DIMENSION_PROPERTIES
      - GOOGLESUPER_APPEND_DIMENSION
      - GOOGLESUPER_INSERT_DIMENSION
      - GOOGLESUPER_DELETE_DIMENSION
      - GOOGLESUPER_AUTO_RESIZE_DIMENSIONS
      - GOOGLESUPER_*_BASIC_FILTER
      - GOOGLESUPER_*FORMAT*
      - GOOGLESUPER_*_DATA_VALIDATION_*
      - GOOGLESUPER_*_COLUMN_DATA
      - GOOGLESUPER_*_DEVELOPER_METADATA
      - GOOGLESUPER_*_ROWS
      - GOOGLESUPER_*_CHART
      - GOOGLESUPER_*_SQL
      - GOOGLESUPER_BATCH_GET
      - GOOGLESUPER_BATCH_UPDATE
      - GOOGLESUPER_FIND_REPLACE
      - GOOGLESUPER_LIST_TABLES
      - GOOGLESUPER_QUERY_TABLE
      - GOOGLESUPER_GET_TABLE_SCHEMA
  - name: documents
    tool: [GOOGLESUPER_*DOCUMENT*, GOOGLESUPER_*_FOOTNOTE, GOOGLESUPER_*_TABLE_*]
  - name: drive
    tool:
      - GOOGLESUPER_*_FILE*
      - GOOGLESUPER_*_PARENT
      - GOOGLESUPER_*_CHILD*
      - GOOGLESUPER_*_PERMISSION*
      - GOOGLESUPER_*_CHANGE*
      - GOOGLESUPER_*_APP
      - GOOGLESUPER_*_APPROVALS
      - GOOGLESUPER_*_ACCESS_PROPOSALS
      - GOOGLESUPER_*_WATCH_CHANNEL
      - GOOGLESUPER_ADD_PROPERTY
      - GOOGLESUPER_DELETE_PROPERTY
      - GOOGLESUPER_PATCH_PROPERTY
  - name: analytics
    tool: [GOOGLESUPER_GET_ACCOUNT, GOOGLESUPER_SEND_EVENTS, GOOGLESUPER_VALIDATE_EVENTS]
  - {name: calendar, tool: GOOGLESUPER_GET_CURRENT_DATE_TIME}
