packages:
  - packages/*
  - examples/*
  - bench

ignoredBuiltDependencies:
  - esbuild
  - protobufjs
  - "@bufbuild/buf"
