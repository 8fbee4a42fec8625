"""The check that opens every file of ours: is it of this format, in the version that we read?"""

from spec.errors import InputError


def require_format(document: object, format: str, version: int, subject: str, kind: str) -> None:
    """`subject` names the file in an error, and `kind` says what it should have been."""
    if not isinstance(document, dict) or document.get("format") != format:
        raise InputError(f'{subject} is not {kind}: it lacks "format": "{format}".')
    if document.get("version") != version:
        raise InputError(
            f"{subject} has version {document.get('version')!r}, and this release reads version "
            f"{version}. A newer release of ringcheck may read it."
        )
