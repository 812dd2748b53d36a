version: 1
must_have:
  - toolkit: desk
    prefix: list_
    edges:
      - {from: read_inbox, to: merge_ticket, input: ticket_id}
      - {from: sign_in, to: close_ticket}
      - {from: list_tickets, to: close_ticket, input: ticket_id}  # forbidden, so this check fails
  - toolkit: absent
    edges:
      - {from: list_things, to: delete_thing}
must_not_have:
  self_edges: true
  heuristic_edges_on: [owner]
  cross_toolkit_edges: true
  destructive_fan_out_over: 5
