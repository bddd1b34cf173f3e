"""Training the classifier. No service imports this."""
