- id: dr-verify
  name: dr-verify (floor)
  description: Run dr-verify's deterministic checks on what is staged. Needs dr-verify on the PATH.
  entry: dr-verify --floor-only --staged --format text --no-audit --allow-empty
  language: system
  pass_filenames: false
  always_run: true
