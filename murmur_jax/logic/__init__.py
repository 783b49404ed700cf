"""The path language: its syntax, modules, executor and grammar."""
