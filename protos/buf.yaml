version: v2
lint:
  use: [STANDARD, COMMENTS]
  # Google's API guidelines return the resource or the operation itself.
  except: [RPC_REQUEST_RESPONSE_UNIQUE, RPC_RESPONSE_STANDARD_NAME]
  ignore: [google]
