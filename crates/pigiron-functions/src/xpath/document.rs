//! An XML document as a flat list of nodes in document order, so that depth costs no stack.

use std::ops::Range;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion, escape};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Root,
    Element,
    Attribute,
    Text,
    Comment,
    Instruction,
}

pub(crate) struct Node {
    pub kind: Kind,
    pub parent: usize,
    /// Past its last descendant. An element's attributes come first among those.
    pub end: usize,
    /// Whether an `xmlns` attribute gives names without a prefix a namespace here.
    pub has_default_namespace: bool,
    name: Range<usize>,
    value: Range<usize>,
}

/// One serves for many texts, without allocating again. Node 0 is the root.
#[derive(Default)]
pub(crate) struct Document {
    pub nodes: Vec<Node>,
    strings: String,
}

impl Document {
    /// `None` unless the text is well formed. Entities that a DTD defines are never expanded.
    pub fn read(&mut self, xml: &str) -> Option<&Document> {
        self.nodes.clear();
        self.strings.clear();
        let (mut reader, mut open) = (Reader::from_str(xml), self.add(Kind::Root, 0, "", ""));
        reader.config_mut().expand_empty_elements = true;
        loop {
            match reader.read_event().ok()? {
                Event::Start(start) | Event::Empty(start) => open = self.add_element(&start, open)?,
                Event::End(_) => {
                    self.nodes[open].end = self.nodes.len();
                    open = self.nodes[open].parent;
                }
                Event::Text(text) => self.add_text(&text.xml10_content(), open)?,
                Event::CData(text) => self.add_text(&text.xml10_content(), open)?,
                Event::GeneralRef(name) => {
                    self.add_text(&escape::unescape(&format!("&{};", &*name)).ok()?, open)?
                }
                Event::Comment(text) => _ = self.add(Kind::Comment, open, "", &text),
                Event::PI(it) => {
                    self.add(Kind::Instruction, open, it.target(), it.content().trim_start());
                }
                Event::Decl(_) | Event::DocType(_) => {}
                Event::Eof => break,
            }
        }
        self.nodes[0].end = self.nodes.len();
        let tops = || self.children(0).filter(|&top| self.nodes[top].kind == Kind::Element).count();
        (open == 0 && tops() == 1).then_some(self)
    }

    fn add(&mut self, kind: Kind, parent: usize, name: &str, value: &str) -> usize {
        let mut keep = |text: &str| {
            self.strings.push_str(text);
            self.strings.len() - text.len()..self.strings.len()
        };
        let (name, value, index) = (keep(name), keep(value), self.nodes.len());
        let has_default_namespace = self.nodes.get(parent).is_some_and(|parent| parent.has_default_namespace);
        self.nodes.push(Node { kind, parent, end: index + 1, has_default_namespace, name, value });
        index
    }

    fn add_element(&mut self, start: &BytesStart<'_>, parent: usize) -> Option<usize> {
        let element = self.add(Kind::Element, parent, start.name().0, "");
        for attribute in start.attributes() {
            let attribute = attribute.ok()?;
            let value = attribute.normalized_value(XmlVersion::Implicit1_0).ok()?;
            match attribute.key.0 {
                "xmlns" => self.nodes[element].has_default_namespace = !value.is_empty(),
                name if name.starts_with("xmlns:") => {}
                name => _ = self.add(Kind::Attribute, element, name, &value),
            }
        }
        Some(element)
    }

    /// Text directly after other text joins it. Outside the top element there may only be space.
    fn add_text(&mut self, text: &str, parent: usize) -> Option<()> {
        match self.nodes.last_mut() {
            _ if parent == 0 => return text.trim_ascii().is_empty().then_some(()),
            Some(last) if last.kind == Kind::Text && last.parent == parent => {
                self.strings.push_str(text);
                last.value.end = self.strings.len();
            }
            _ => _ = self.add(Kind::Text, parent, "", text),
        }
        Some(())
    }

    /// With any prefix.
    pub fn name(&self, node: usize) -> &str {
        &self.strings[self.nodes[node].name.clone()]
    }

    /// Its own text: none for an element.
    pub fn value(&self, node: usize) -> &str {
        &self.strings[self.nodes[node].value.clone()]
    }

    /// Its own text and all the text below it.
    pub fn text(&self, node: usize) -> String {
        let below = (node + 1..self.nodes[node].end).filter(|&inner| self.nodes[inner].kind == Kind::Text);
        [node].into_iter().chain(below).map(|part| self.value(part)).collect()
    }

    pub fn children(&self, node: usize) -> impl Iterator<Item = usize> {
        let within = move |child: usize| (child < self.nodes[node].end).then_some(child);
        std::iter::successors(within(node + 1), move |&child| within(self.nodes[child].end))
            .filter(|&child| self.nodes[child].kind != Kind::Attribute)
    }
}
