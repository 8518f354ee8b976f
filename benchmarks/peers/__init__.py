"""What a user could pick instead of Snapfind."""
