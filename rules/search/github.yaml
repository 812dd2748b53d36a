version: 1
toolkit: "*github*"
things:
  codespace: dev environment, development environment, dev box, dev machine, dev container, cloud editor, cloud ide, sandbox
  gist: snippet, paste, script, scratch
  stargazer: starred, fans
  ruleset: protect, force push, require, guardrail, policy
  sponsor, sponsorship: donate, donation, fund, back financially
