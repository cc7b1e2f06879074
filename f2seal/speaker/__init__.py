"""The speaker question: which words did the registered wearer speak live?"""
