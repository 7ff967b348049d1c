"""Watches: a feed per watched table, and a stream per watcher."""
