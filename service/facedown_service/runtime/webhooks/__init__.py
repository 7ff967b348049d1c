"""Posts what the store says is owed to --webhook-url. Only a replica that has one imports this."""
