# GitHub's runners that are newer than actionlint's list.
self-hosted-runner:
  labels: [xcode-27]
