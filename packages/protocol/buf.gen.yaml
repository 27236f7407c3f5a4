# `pnpm generate` rebuilds src/generated from this.
version: v2
clean: true
inputs:
  - directory: proto
    # Every other message of protocol 5 is read and written by the codec of its twin in protocol 6.
    types:
      - plugin.StdioData
      - tfplugin6.Provider
      - tfplugin5.GetProviderSchema.Response
      - tfplugin5.PrepareProviderConfig.Response
plugins:
  - local: protoc-gen-ts_proto
    out: src/generated
    strategy: all
    opt:
      - importSuffix=.js
      - outputServices=false
      - outputJsonMethods=false
      - outputPartialMethods=false
      - useOptionals=all
      - enumsAsLiterals=true
      - unrecognizedEnum=false
      - comments=false
      - exportCommonSymbols=false
      - annotateFilesWithVersion=false
