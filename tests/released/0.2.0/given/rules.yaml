version: 1
toolkit: desk
source: mcp

add:
  - from: read_inbox
    to: merge_*
    input: ticket_id
    only: true
    outputPath: $.mail[*].ticket
    reason: Each mail names its ticket.
forbid:
  - {from: list_tickets, to: [close_ticket], input: ticket_id, reason: It is too slow.}
  - {from: retired_tool}
order:
  - {before: sign_in, after: close_ticket, reason: It opens the session.}
aliases:
  - {tool: escalate, input: matter, entity: ticket}
resolutions:
  - {tool: reopen_ticket, input: ticket_id, resolution: user}
services:
  - {name: helpline, tool: "*_ticket*"}
