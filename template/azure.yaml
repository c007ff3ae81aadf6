name: sagas
services:
  app:
    project: .
    host: function
    language: ts
    # Azure installs the dependencies and builds. .funcignore says what stays at home.
    remoteBuild: true
