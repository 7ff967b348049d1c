"""What every layer may use: settings, limits, errors, the clock, logs and metrics."""
