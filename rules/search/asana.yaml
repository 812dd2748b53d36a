version: 1
toolkit: "*asana*"
things:
  story: comment, remark, feedback, note, chime in, weigh in, leave a, annotate, i wrote, i said, thank
