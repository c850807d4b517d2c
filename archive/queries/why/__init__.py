"""Why some lines are as they are: the pull requests that brought them, and the reviews about them."""
