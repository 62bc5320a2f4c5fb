"""The encodings that come with arcbias. Each could be a user's file."""
