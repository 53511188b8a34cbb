"""What every part uses: errors, readers of tables and YAML, and the plots' style. No torch."""
