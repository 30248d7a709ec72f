"""Movies behind http(s) URLs, and the rule for which addresses may be reached."""
