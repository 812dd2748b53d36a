- id: tooldeps-check
  name: tooldeps build --check
  description: Fails if the committed tool graph is out of date.
  entry: tooldeps build --check
  language: python
  pass_filenames: false
  always_run: true
- id: tooldeps-build
  name: tooldeps build
  description: Rebuilds the tool graph. If that changes a tracked file, the commit stops for you to add it.
  entry: tooldeps build
  language: python
  pass_filenames: false
  always_run: true
