"""Turning paths into English."""
