"""The channels that fetch files by themselves: watch folders and mailboxes."""
