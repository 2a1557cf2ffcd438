//! XPath's core functions, but for `id`, `lang` and `namespace-uri`.

use super::evaluate::{Evaluator, Focus, Outcome, local};

impl Evaluator<'_> {
    pub(super) fn call(&self, name: &str, mut arguments: Vec<Outcome>, focus: Focus) -> Option<Outcome> {
        if arguments.is_empty() {
            arguments.push(Outcome::Nodes(vec![focus.node]));
        }
        let text = |index: usize| arguments.get(index).map(|argument| self.text(argument));
        let number = |index: usize| arguments.get(index).map(|argument| self.number(argument));
        let nodes = || if let Outcome::Nodes(nodes) = &arguments[0] { Some(nodes) } else { None };
        let full_name = || Some(nodes()?.first().map_or("", |&node| self.document.name(node)));
        let round = |number: f64| (number + 0.5).floor();
        Some(match name {
            "last" => Outcome::Number(focus.size as f64),
            "position" => Outcome::Number(focus.position as f64),
            "count" => Outcome::Number(nodes()?.len() as f64),
            "name" => Outcome::Text(full_name()?.to_owned()),
            "local-name" => Outcome::Text(local(full_name()?).to_owned()),
            "string" => Outcome::Text(text(0)?),
            "concat" => Outcome::Text((0..).map_while(text).collect()),
            "starts-with" => Outcome::Boolean(text(0)?.starts_with(&text(1)?)),
            "contains" => Outcome::Boolean(text(0)?.contains(&text(1)?)),
            "substring-before" => {
                Outcome::Text(text(0)?.split_once(&text(1)?).unwrap_or_default().0.to_owned())
            }
            "substring-after" => {
                Outcome::Text(text(0)?.split_once(&text(1)?).unwrap_or_default().1.to_owned())
            }
            "substring" => {
                let start = round(number(1)?);
                let wanted = start..number(2).map_or(f64::INFINITY, |length| start + round(length));
                let kept = |(character, position): (char, u32)| {
                    wanted.contains(&position.into()).then_some(character)
                };
                Outcome::Text(text(0)?.chars().zip(1..).filter_map(kept).collect())
            }
            "string-length" => Outcome::Number(text(0)?.encode_utf16().count() as f64),
            "normalize-space" => {
                Outcome::Text(text(0)?.split_ascii_whitespace().collect::<Vec<_>>().join(" "))
            }
            "translate" => {
                let (from, to) = (text(1)?, text(2)?);
                let translate = |old| {
                    from.chars().position(|known| known == old).map_or(Some(old), |at| to.chars().nth(at))
                };
                Outcome::Text(text(0)?.chars().filter_map(translate).collect())
            }
            "boolean" => Outcome::Boolean(arguments[0].truth()),
            "not" => Outcome::Boolean(!arguments[0].truth()),
            "true" | "false" => Outcome::Boolean(name == "true"),
            "number" => Outcome::Number(number(0)?),
            "sum" => {
                Outcome::Number(nodes()?.iter().map(|&node| self.number(&Outcome::Nodes(vec![node]))).sum())
            }
            "floor" => Outcome::Number(number(0)?.floor()),
            "ceiling" => Outcome::Number(number(0)?.ceil()),
            "round" => Outcome::Number(round(number(0)?)),
            _ => return None,
        })
    }
}
