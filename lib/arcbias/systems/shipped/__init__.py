"""The systems that come with arcbias, one in each file. A user's file has the same form."""
