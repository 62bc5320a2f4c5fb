"""What has changed in a treebank from one edition to another."""
