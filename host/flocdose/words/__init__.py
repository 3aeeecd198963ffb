"""What a board says, in an operator's words and the site's units."""
