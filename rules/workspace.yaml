# The Google Workspace APIs (`google:workspace`): what they share, and what they only name alike.
version: 1
toolkit: workspace
source: discovery

add:
  - from: drive.files.list
    input: [spreadsheetId, destinationSpreadsheetId, documentId, presentationId, formId]
    outputPath: $.files[*].id
    reason: Spreadsheets, documents, presentations and forms are Drive files, with the same id.
  - from: sheets.spreadsheets.get
    input: sheetId
    outputPath: $.sheets[*].properties.sheetId
    only: true
    reason: A spreadsheet holds its sheets.
  - from: slides.presentations.get
    input: pageObjectId
    outputPath: $.slides[*].objectId
    reason: A presentation holds its pages.
  - from: calendar.events.list
    input: iCalUID
    outputPath: $.items[*].iCalUID
    only: true
    reason: Each event carries its iCalendar id.
  - from: meet.conferenceRecords.list
    to: [meet.spaces.get, meet.spaces.patch]
    input: name
    outputPath: $.conferenceRecords[*].space
    reason: Each past conference names its meeting space.

forbid:
  - {from: chat.*, to: meet.*, reason: A Chat space is not a meeting space.}

resolutions:
  - tool: "*.watch"
    input: [id, resourceId, token]
    resolution: user
    reason: The caller names the notification channel that a watch opens.
  - tool: sheets.*
    input: range
    resolution: user
    reason: The caller writes the range, such as Sheet1!A1:B2.
  - tool: [chat.*, people.*]
    input: [filter, filename, space, contactGroup, contacts]
    resolution: user
    reason: It is a query, or the content of something being saved.
