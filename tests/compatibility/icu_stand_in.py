"""The release imports ICU to compare names. Under this stand-in, a name looks only like itself."""


class SpoofChecker:
    def getSkeleton(self, kind, text):
        return text


class UnicodeSet:
    def __init__(self, pattern):
        pass

    def contains(self, letter):
        return False
