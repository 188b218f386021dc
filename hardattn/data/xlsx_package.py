"""The zip file of a workbook. Its members are called parts, and relationships link them."""

import io
import posixpath
from collections.abc import Container
from itertools import count
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

# Unlike ElementTree, lxml keeps the namespace prefixes, to which Excel's attributes refer.
from lxml import etree  # type: ignore[import-untyped]
from openpyxl.xml.constants import ARC_CONTENT_TYPES, PKG_REL_NS, REL_NS

from hardattn.data.table import check_bytes

Xml = Any  # An element of lxml.
_ROOT = ""  # This stands for the package itself, which owns the workbook.
_PARSER = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
_NO_LINKS = f'<Relationships xmlns="{PKG_REL_NS}"/>'.encode()
_STRICT_LINKS = "http://purl.oclc.org/ooxml/officeDocument/relationships"


def element(parent: Xml, text: str) -> Xml:
    """Parse an element in the namespace of `parent`, which Strict workbooks have their own of."""
    return etree.fromstring(f'<x xmlns="{etree.QName(parent).namespace}">{text}</x>')[0]


def free_name(pattern: str, taken: Container[str]) -> str:
    """Return `pattern` with the first number in place of {} that gives a new name."""
    return next(name for name in map(pattern.format, count(1)) if name not in taken)


class Package:
    """An xlsx file to read or change. Each part that is not changed is saved byte for byte."""

    def __init__(self, content: bytes, name: str) -> None:
        self.archive = ZipFile(io.BytesIO(content))
        self.names = dict.fromkeys(self.archive.namelist())
        # zipfile never unpacks more than the size that a member declares.
        check_bytes(f"{name}, unpacked,", sum(part.file_size for part in self.archive.infolist()))
        self._changed: dict[str, bytes | Xml] = {}
        self.workbook = self.find(_ROOT, "officeDocument") or "xl/workbook.xml"
        self.is_strict = any(_STRICT_LINKS in link.get("Type", "") for link in self._links(_ROOT))
        self.link_namespace = _STRICT_LINKS if self.is_strict else REL_NS
        self.link_id = f"{{{self.link_namespace}}}id"  # An element names a link by this attribute.

    def sheet_parts(self) -> dict[str, str]:
        """Return the part of each worksheet by its title. A sheet that is a chart is left out."""
        parts = self.linked(self.workbook, "worksheet")
        sheets = self.xml(self.workbook).iterfind("{*}sheets/{*}sheet")
        return {s.get("name"): parts[key] for s in sheets if (key := s.get(self.link_id)) in parts}

    def read(self, name: str) -> bytes:
        content = self._changed[name] if name in self._changed else self.archive.read(name)
        if isinstance(content, bytes):
            return content
        return etree.tostring(content, encoding="UTF-8", standalone=True)

    def write(self, name: str, content: bytes) -> None:
        self.names[name], self._changed[name] = None, content

    def xml(self, name: str) -> Xml:
        """Return the root element of a part, for reading."""
        return etree.fromstring(self.read(name), _PARSER)

    def edit(self, name: str) -> Xml:
        """Return the root element of a part. Changes to it are saved."""
        if not etree.iselement(self._changed.get(name)):
            self._changed[name] = self.xml(name)
        return self._changed[name]

    def linked(self, owner: str, kind: str) -> dict[str, str]:
        """Return the parts of a kind, such as "worksheet", that `owner` links to, by link id."""
        folder = posixpath.dirname(f"/{owner}")
        return {
            link.get("Id"): posixpath.normpath(posixpath.join(folder, link.get("Target")))[1:]
            for link in self._links(owner)
            if link.get("Type", "").endswith(f"/{kind}")
        }

    def find(self, owner: str, kind: str) -> str | None:
        """Return the part of this kind that `owner` links to, if there is one."""
        return next(filter(self.names.__contains__, self.linked(owner, kind).values()), None)

    def add(self, owner: str, kind: str, name: str, content_type: str, content: bytes) -> str:
        """Add a part with a link from `owner`, and return the link's id."""
        self.write(name, content)
        self.set_type(name, content_type)
        if _links_part(owner) not in self.names:
            self.write(_links_part(owner), _NO_LINKS)
        links = self.edit(_links_part(owner))
        link_id = free_name("rId{}", {link.get("Id") for link in links})
        target = posixpath.relpath(f"/{name}", posixpath.dirname(f"/{owner}"))
        link = f'Id="{link_id}" Type="{self.link_namespace}/{kind}" Target="{target}"'
        links.append(element(links, f"<Relationship {link}/>"))
        return link_id

    def remove(self, owner: str, kind: str) -> None:
        """Remove the parts of this kind that `owner` links to."""
        for link_id, name in self.linked(owner, kind).items():
            links = self.edit(_links_part(owner))
            links[:] = [link for link in links if link.get("Id") != link_id]
            self.set_type(name, None)
            self.names.pop(name, None)
            self.names.pop(_links_part(name), None)

    def set_type(self, name: str, content_type: str | None) -> None:
        """Declare the content type of a part, or with None that there is no such part."""
        types = self.edit(ARC_CONTENT_TYPES)
        types[:] = [entry for entry in types if entry.get("PartName") != f"/{name}"]
        if content_type:
            override = f'<Override PartName="/{name}" ContentType="{content_type}"/>'
            types.append(element(types, override))

    def content(self) -> bytes:
        """Return the content of the file."""
        with ZipFile(result := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
            for name in self.names:
                archive.writestr(name, self.read(name))
        return result.getvalue()

    def _links(self, owner: str) -> list[Xml]:
        return list(self.xml(_links_part(owner))) if _links_part(owner) in self.names else []


def _links_part(owner: str) -> str:
    folder, name = posixpath.split(owner)
    return posixpath.join(folder, "_rels", f"{name}.rels")
