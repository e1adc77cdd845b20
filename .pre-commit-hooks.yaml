- id: dr-verify
  name: dr-verify (floor)
  description: Run dr-verify's deterministic checks on the branch's change. Needs dr-verify on the PATH.
  entry: dr-verify --floor-only --format text --no-audit --allow-empty
  language: system
  pass_filenames: false
  always_run: true
