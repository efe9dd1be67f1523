"""General helpers that know nothing of perf: errors, files, processes, text and schemas."""
