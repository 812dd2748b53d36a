version: 1
toolkit: ["*google*", "*gmail*", workspace, calendar, meet, sheets]
things:
  send as: alias, other address, from address
  meet: video call, call, video chat, meeting, huddle, webinar, all hands
  dimension: row, column
  validation: dropdown, drop down, only allow
