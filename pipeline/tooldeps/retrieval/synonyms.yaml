# General English for search: how people say what catalogs call by other words.
# A vendor's own words belong in rules/search. Words are compared by stem, so one form is enough.
#
# Each line reads `what a catalog may say: what a person may say`. Both sides are lists
# separated by commas, and `*` in a phrase stands for up to five words.

# Verbs, by the effect of the tools that they name. The words on the left stand for each other.
actions:
  read:
    list, get, fetch, find, search, retrieve, read, view, query, lookup, describe: >-
      show, see, look up, look for, look at, pull up, bring up, dig up, dig out, track down,
      locate, tell me, give me, get me, display, browse, open up, find out, go through, hunt down,
      fill me in, catch me up, catch up, know, inspect, summarize, summarise, overview, rundown
    check, verify, validate, test: make sure, confirm, whether, double check, try out
    download, export: grab, pull down, back up, backup, offline, local copy, save * as, dump
    compare, diff: difference, differ, changed between, versus, side by side
    count, aggregate, sum: how many, total, add up, tally, average, number of
  create:
    create, add, insert, new, post: >-
      make a, make an, make me, need a, need an, want a, want an, prepare, set up, setup, start a, start an, begin, open a, open an, put in,
      put * in, put * on, put * into, put together, pop, stick, throw * in, drop * in, jot, log,
      record, register, spin up, whip up, knock up, draw up, write up, file a, file an, raise,
      book, build a, generate, another, fresh, include, enter, note down, write down, cut a, chuck
    append, add, insert: tack, at the end, on the end, at the bottom, to the bottom, to the end
    send, post: >-
      shoot, fire * off, drop * a line, drop * a note, let * know, write to, reach out, notify,
      get * out, go out, deliver, announce, tell him, tell her, tell them, tell everyone
    reply, respond: answer, write back, get back to, response, follow up
    forward: pass * on, pass * along, send * on, send * along, relay
    copy, duplicate, clone, fork: second version, own copy, replicate, replica, reuse, template
    upload, import, attach: load * into, bring * in, from my computer, from my laptop
    invite, add: bring * in, bring * into, loop * in, onboard, welcome, joined, enroll, sign * up
  update:
    update, edit, modify, patch, set, change: >-
      fix, correct, tweak, adjust, amend, alter, revise, reword, rewrite, redo, switch * to, bump,
      make the, make my, make it, make that, make our, should be, should say, instead, typo,
      wrong, configure, increase, decrease, widen, resize, enlarge, shrink, extend, shorten, lower, refresh, touch up, overwrite
    rename, update, patch: retitle, name * to, title * to, better name, new name, different name
    move, transfer: shift, relocate, drag, file * under, file * in, put * in, over to, hand over
    reschedule, update, patch, move: postpone, put off, push * back, push * to, bring * forward, delay, defer
    replace, substitute: swap, switch * for, instead of, everywhere, throughout, every mention, every occurrence
    complete, close, resolve, update, patch: >-
      done, finish, tick * off, check * off, cross * off, wrap up, sorted, fixed, mark * as, solved
    reopen, uncomplete, update: open * again, not done, not finished, not fixed
    assign, assignee, delegate: hand * to, give * to, put * on, in charge, responsible, take over, owner
    enable, activate, start, resume: turn * on, switch * on, back on, wake, boot, fire up, power on
    disable, deactivate, pause, stop: turn * off, switch * off, suspend, shut * off, shut * down, power off
    run, trigger, dispatch, execute: kick * off, launch, set * off, by hand, manually, fire
    rerun, re run, retry, redeliver, rerequest, resend: again, another go, another try, another shot, replay, restart
    restore, untrash, recover, undelete, unarchive: >-
      bring * back, get * back, put * back, undo, by mistake, by accident, accidentally, rescue,
      revive, fish * out
    revert, rollback, restore: roll * back, go back to, undo
    merge, combine: land, fold * in, pull * in, squash, integrate, join * together, ship it
    approve, accept, review: sign off, green light, go ahead, say yes, okay, agree, looks good, lgtm, let * through
    reject, decline, deny, dismiss: turn * down, say no, refuse, false alarm, false positive, ignore
    share, grant, permission, access, collaborator: >-
      let * see, let * edit, let * view, let * in, let * read, give * access, rights, allow,
      open * up to, visible to
    publish, release, deploy: ship, go live, roll * out, put * out, push * live
    archive: shelve, put * away, retire, mothball, shut * down
    lock, restrict, protect, limit: freeze, prevent, stop * from, nobody, no one, lock * down, guard, forbid
    block, ban: keep * away, blacklist, harass, troll, spammer
    unblock, unlock, unban: let * back, lift, unfreeze
    hide: out of sight, conceal, tuck * away
    mute, snooze, unsubscribe, ignore: silence, quiet, disturb, stop hearing, stop getting, bother
    subscribe, watch, follow: keep an eye, keep tabs, keep me posted, notify me, alert me, monitor, track
    star, favorite, like, save, pin: bookmark, favourite, fave, love
    sort, reorder, order: arrange, rank, alphabetical, rearrange
    sync, update: up to date, catch * up with, behind, in line with, synchronize
    convert, export: turn * into, transform, as a pdf, to pdf
    skip, next: jump, move on
  delete:
    delete, remove, trash, destroy: >-
      get rid, bin, throw * away, throw * out, toss, ditch, scrap, drop, erase, wipe, purge, nuke,
      discard, dump, junk, chuck * out, lose, kill, axe, take * off, take * out, take * down,
      take * away, tear * down, clean * up, clean * out, clear * out, no longer, any more, anymore,
      any longer, don't need, don't want, not needed, can go, forget about, for good, gone, strip, prune, unregister, detach, unlink
    clear, empty, reset: blank * out, wipe, flush, sweep, start over, clean * out, clear * out
    cancel, abort, stop, end, delete: call * off, kill, halt, terminate, scrap, hang up, abandon, give up, withdraw, take back
    revoke, remove, delete: cut * off, lock * out, take * away, stop sharing, unshare, leaked, compromised
    kick, remove, leave: boot, throw * out, take * off, uninvite, quit, offboard, left the

# Things. The words on the left do not stand for each other unless the right repeats them.
things:
  # Mail and chat
  email, message, mail: email, e mail, mail, inbox, mailbox, newsletter, unread, sender, spam, wrote, write to, write back, heard from, hear back, get back to, got back to, drop * a line, letter, correspondence
  message: text, dm, note, post, ping, said, memo, announcement, tell
  thread, conversation: conversation, thread, back and forth, exchange, chain, discussion, chat
  draft: unsent, unfinished, never sent, not sent, half written, started writing, without sending, don't send, compose
  attachment: attached, enclosed, enclosure, came with
  label, tag: label, tag, flag, categorize, categorise, category, file * under, mark * as, triage
  filter, rule: automatically, from now on, whenever, auto, rule, future
  vacation, auto reply, ooo: out of office, away, holiday, on leave, autoresponder, automatic reply, time off
  signature: sign off, footer
  alias: alias, other address, from address
  contact, people, person: address book, phone number, contact, colleague, coworker, email address, birthday
  channel, conversation: channel, room, group chat, chat
  reaction, emoji: react, thumbs up, thumbs down, heart, emoji, smiley, upvote, rocket, laugh
  notification: ping, alert, mention, heads up, inbox, unread
  comment, note: comment, remark, feedback, note, chime in, weigh in, leave a, annotate, i wrote, i said, thank
  presence, status: online, away, active, available
  sms, message: text message, text
  call, phone: ring, dial, phone, voicemail
  # Time
  event, calendar event: >-
    meeting, appointment, calendar, schedule, agenda, diary, lunch, dinner, breakfast, coffee with,
    standup, stand up, interview, party, session, class, lesson, catch up with, one on one,
    booking, book, reschedule, rsvp, block out, block off, invite, sync with, visit, demo, workshop
  calendar event, date: today, tonight, tomorrow, next week, this weekend, have * on
  attendee, participant, guest: attendee, guest, invitee, attend, showed up, turned up, joined, coming, uninvite, who was
  free, busy, availability, slot: free, available, busy, gap, open slot, find a time, good time, spare
  recurring, instance, recurrence: repeat, every week, every day, every month, weekly, daily, monthly, occurrence, series
  conference, meeting: video call, call, video chat, meeting, huddle, webinar, all hands
  recording: video, replay, tape, recorded, rewatch
  transcript: was said, word for word, caption, minutes, subtitles, transcription
  reminder: remind, nudge, don't forget, alarm
  task, todo: to do, todo, chore, errand, checklist, action item, remind me, shopping list, grocery, tick * off, cross * off, check * off, on my plate, job
  subtask, sub, child: smaller steps, break * down, break * into, split * into, nested, underneath
  due, deadline: deadline, due, overdue, late
  time, date: clock, today's date, timezone, time zone
  time tracking, timesheet: hours, spent, billable
  # Files and documents
  file: document, doc, pdf, scan, contract, report, deck, copy of, paperwork, resume, cv, drive, attachment
  folder, directory, parent: folder, directory, subfolder
  document, doc, page: doc, document, write up, essay, article, letter, memo, notes, proposal, manuscript, paper, wiki, minutes
  text, content: paragraph, sentence, wording, word, line, say, passage, contents, body
  spreadsheet, sheet: spreadsheet, sheet, workbook, tracker, budget, cell, row, column, ledger, tab, formula
  sheet, worksheet: tab
  value, cell, range: cell, figure, number, data, entry, amount
  row, record: line, entry, record
  chart: graph, plot, pie, visualize, visualise, histogram, diagram
  format, style: bold, italic, underline, colour, color, highlight, font, shade, margin, look nicer, red, green, yellow, blue
  bullet: bulleted, numbered list, bullet point
  presentation, slide: deck, slide, slideshow, pitch, talk, presentation
  revision, version, history: earlier version, previous version, older version, old version, history, used to, edits
  permission, access, acl: share, sharing, access, rights, can see, can edit, can view, can open, able to, allowed, privilege, editor, viewer, read only
  trash: bin, recycle, wastebasket, deleted items, rubbish, garbage
  quota, storage, usage, limit: space, storage, room left, allowance, capacity, used up
  archive, zip: zip, tarball, compressed
  url, link, permalink: link, url, web address
  thumbnail: preview
  metadata, detail, info: details, information, info, about, properties, size
  # Pictures and sound
  image, photo, media: picture, photo, pic, image, snap, shot, screenshot, selfie, logo, cover, artwork, look like, avatar, icon, headshot, portrait, wallpaper
  album: collection, gallery
  video, media: clip, footage, video
  latest, recent: newest, most recent, last, just
  company, organization: firm, business, employer
  voice, speech, audio: read * aloud, out loud, narrate, speak, sound
  # Code
  repository, repo: repo, repository, codebase, project, source code
  issue: bug, ticket, problem, defect, feature request, crash, complaint, bug report
  pull request, pull, merge request: pr, mr, pull request, patch, contribution, changes, proposed change, propose
  review, reviewer: look over, take a look, second pair of eyes, sign off, approve, feedback, inline
  branch, reference, ref: branch, main, master, trunk
  code: function, method, class, source code
  commit: checked in, check in, push, change, revision, sha
  content, file: readme, source, config, json, yaml, yml, md, txt
  workflow, run, action, pipeline: ci, build, pipeline, test, nightly, automation, job, went red, go red, failing, flaky
  job: step, stage
  log: output, error message, stack trace, went wrong, why * fail, console
  artifact: build output, binary, bundle, produced, coverage report
  release: version, changelog, release notes, ship, launch
  asset: binary, installer, attachment, attached, download
  deployment, deploy: rollout, roll out, go live, went live, production, prod, staging
  environment: staging, production, prod, env
  secret: password, credential, api key, token, key, encrypted, sensitive
  variable: env var, setting, config value, parameter
  key: ssh, gpg, credential
  webhook, hook: callback, endpoint, hook, webhook, integration, payload
  runner, agent: build machine, build server, build box, worker, machine
  workspace: dev environment, development environment, dev box, dev machine, dev container, cloud editor, cloud ide, sandbox
  snippet: snippet, paste, script, scratch
  package: library, container, docker image, registry, module
  dependency: library, depend, third party, blocked by, blocking, waiting on, prerequisite
  vulnerability, alert, advisory, security: vulnerable, unsafe, insecure, cve, exploit, security hole, warning, flaw, leak
  protection, rule: protect, force push, require, guardrail, policy
  check, status: passing, green, red, failing
  milestone: sprint, iteration, target date, deadline
  project, board: board, kanban, roadmap
  column, section: lane, column, section, stage
  contributor, author: contribute, wrote, written, committer, worked on
  star: starred, fans
  page, site: website, site, homepage, web page
  blame: last touched, who changed, who wrote
  database, table: db, table, dataset
  instance, server: machine, vm, host, box
  # People and organisations
  user, member, people, person: someone, somebody, person, people, teammate, colleague, coworker, employee, staff, everyone, folks, new hire, intern
  team, group: squad, crew, group, team, department
  organization, org, workspace: company, org, organisation, organization, business
  collaborator: contractor, freelancer, outsider, write access, push access, access
  membership, member: belong, join, part of
  role, admin: promote, demote, administrator, maintainer
  invitation, invite: invite, invitation
  profile, account: bio, about me, who am i, my name, my account, logged in, signed in
  follower: fans, follows me, following me
  setting, preference, configuration: setting, preference, option, config, set up
  goal, objective: objective, goal, okr, target
  activity, history, audit: happened, been up to, been doing, going on, miss, recent changes, timeline
  # Money and customers
  customer, contact, lead: client, buyer, prospect, shopper, customer
  deal, opportunity: sale, deal, opportunity
  invoice, billing: bill, receipt, invoice, owe, cost, spend, charged
  payment, charge, transaction: pay, paid, purchase, spent
  refund: money back, reimburse
  subscription, plan: membership, renewal, tier
  order: purchase, bought, buy
  product, item: goods, merchandise, sku, stock
  price: cost, how much, cheap, expensive, fare
  discount, coupon: promo, voucher
  shipment, delivery: parcel, shipping, package
  campaign, ad: advert, advertising, promotion, marketing
  audience, segment: mailing list, remarketing, subscribers, cohort
  report, analytics, metric, stats: stats, statistics, traffic, visitor, visit, page view, bounce, conversion, performance, insight, numbers, analytics
  realtime, live: right now, this minute, at the moment, currently, real time
  view, traffic, referral: traffic, visitor, hits, come from
  # Places
  route, direction: how far, how long * drive, how long * walk, get to, get from, drive from, drive to, way to, commute, distance, travel time, navigate, journey, trip, walk, cycle
  place, nearby: near, nearest, closest, close to, around here, restaurant, cafe, shop, store, hotel, pharmacy, station, opening hours
  geocode, coordinate, location: latitude, longitude, gps, on the map, whereabouts, coordinates, street address, where am i
  weather, forecast: rain, temperature, sunny, snow, cold, umbrella
  flight: fly, plane, airfare, airline
  reservation, booking: reserve, book
  # Screens
  navigate, url: go to, visit, browse to
  click: press, tap, hit
  type, fill: enter, key in, fill in, fill out

# Words that carry no topic.
stop_words: >-
  a about after again all already also am an and any anybody anyone anything are as at be because
  been before being both but by can could d did didn do does doesn doing don each either else ever
  for from got had has have having he her here hers him his how i if in into is isn it its just
  let like ll m may me might mine more much must my need no nor not now of off on once one ones
  only onto or other our ours out over own please re really s same shall she should shouldn so
  some something still such t than that the their theirs them then there these they thing this
  those though through to too under until up us ve very via want was wasn we were what when where
  whether which while who whom whose why will with without won would you your yours

# A request that opens with one of these asks for something to be read.
question_words: >-
  any anything are can could did do does has have how is was were what when where which who whose why will
