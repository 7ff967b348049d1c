"""A table as each viewer sees it, in messages and in words."""
