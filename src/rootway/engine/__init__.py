"""The spine: generators that order the stages and do no I/O."""
