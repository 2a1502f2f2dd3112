before /* never closed
after
