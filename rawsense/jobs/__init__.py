"""What a job is, the process that it runs in, and the work of each verb."""
