//! Task lists in YAML.
//!
//! Values are asked for as text wherever the key is known, so that `id: 1.10` and `name: no`
//! stay as they were typed.

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::marker::PhantomData;

use serde::de::{self, Deserialize, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_saphyr::Spanned;

use super::keys::{self, Field};
use super::{Draft, Parsed, Result, census};
use crate::task::MOST_TASKS;
use crate::{TaskListError, scope};

/// Enough for the longest list of tasks that use every key.
const MOST_VALUES: usize = 20 * MOST_TASKS;

pub(super) fn parse(text: &str, origin: &str) -> Result<Parsed> {
    if let Some((line, excess)) = census::first_excess(text, MOST_TASKS, MOST_VALUES) {
        let problem = match excess {
            census::Excess::Items => {
                "a list may hold 100,000 items, and this is one more; split it"
            }
            census::Excess::Values => "the file has more than 2,000,000 keys and values; split it",
        };
        return Err(TaskListError::at(origin, line, problem));
    }
    let Any(file): Any<File> = dr_store::parse_yaml_within(text, MOST_VALUES).map_err(|error| {
        let origin = origin.to_owned();
        TaskListError::Yaml { origin, error }
    })?;
    let mut parsed = Parsed {
        allow: file.allow,
        setup: file.setup,
        ..Parsed::default()
    };
    let mut remarks = file.remarks;
    for item in file.items {
        let line = line_of(&item);
        let Any(Item {
            draft,
            remarks: own,
        }) = item.value;
        parsed.drafts.push(Draft { line, ..draft });
        remarks.extend(own);
    }
    remarks.sort_by_key(|(line, _)| *line);
    let mut seen = HashSet::new();
    for (line, remark) in remarks {
        match remark {
            Remark::Refused(problem) => return Err(TaskListError::at(origin, line, problem)),
            Remark::Unknown(key) if seen.insert(key.clone()) => {
                let warning = format!("{origin}:{line}: ignoring the unknown key `{key}`");
                parsed.warnings.push(warning);
            }
            Remark::Unknown(_) => {}
        }
    }
    Ok(parsed)
}

fn line_of<T>(value: &Spanned<T>) -> usize {
    usize::try_from(value.referenced.line()).unwrap_or(usize::MAX)
}

enum Remark {
    Unknown(String),
    Refused(String),
}

/// A value that may be written in several forms.
trait Shape: Default {
    const EXPECTED: &str;

    fn scalar(_text: String) -> Option<Self> {
        None
    }

    fn list<'de, A: SeqAccess<'de>>(_list: A) -> Result<Self, A::Error> {
        Err(de::Error::invalid_type(
            de::Unexpected::Seq,
            &Self::EXPECTED,
        ))
    }

    fn map<'de, A: MapAccess<'de>>(_map: A) -> Result<Self, A::Error> {
        Err(de::Error::invalid_type(
            de::Unexpected::Map,
            &Self::EXPECTED,
        ))
    }
}

struct Any<T>(T);

impl<'de, T: Shape> Deserialize<'de> for Any<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Forms(PhantomData)).map(Any)
    }
}

struct Forms<T>(PhantomData<T>);

impl<'de, T: Shape> Visitor<'de> for Forms<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(T::EXPECTED)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        T::scalar(text.to_owned()).ok_or_else(|| E::custom(format!("expected {}", T::EXPECTED)))
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<T, E> {
        self.visit_str(&value.to_string())
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<T, E> {
        self.visit_str(&value.to_string())
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<T, E> {
        self.visit_str(&value.to_string())
    }

    fn visit_f64<E: de::Error>(self, _: f64) -> Result<T, E> {
        Err(E::custom("this reads as a number; put it in quotes"))
    }

    fn visit_unit<E: de::Error>(self) -> Result<T, E> {
        Ok(T::default())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<T, A::Error> {
        T::list(list)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
        T::map(map)
    }
}

/// One text or several. `None` is a key with no value.
#[derive(Default)]
struct Texts(Option<Vec<String>>);

impl Shape for Texts {
    const EXPECTED: &str = "text, or a list of texts";

    fn scalar(text: String) -> Option<Self> {
        Some(Self(Some(vec![text])))
    }

    fn list<'de, A: SeqAccess<'de>>(mut list: A) -> Result<Self, A::Error> {
        let texts = std::iter::from_fn(|| list.next_element().transpose());
        Ok(Self(Some(texts.collect::<Result<_, _>>()?)))
    }
}

fn texts<'de, A: MapAccess<'de>>(map: &mut A) -> Result<Option<Vec<String>>, A::Error> {
    let Any(Texts(texts)) = map.next_value()?;
    Ok(texts.map(|texts| texts.iter().map(|text| text.trim().to_owned()).collect()))
}

/// Several commands must all pass.
fn command<'de, A: MapAccess<'de>>(map: &mut A) -> Result<Option<String>, A::Error> {
    let mut commands = texts(map)?.unwrap_or_default();
    commands.retain(|command| !command.is_empty());
    if commands.len() > 1 {
        let ending = |command: &str| if command.contains('#') { "\n" } else { " " };
        let grouped = commands.iter().map(|c| format!("( {c}{})", ending(c)));
        return Ok(Some(grouped.collect::<Vec<_>>().join(" && ")));
    }
    Ok(commands.pop())
}

#[derive(Default)]
struct Item {
    draft: Draft,
    remarks: Vec<(usize, Remark)>,
}

impl Shape for Item {
    const EXPECTED: &str = "a task: its text, or keys such as `name`";

    fn scalar(text: String) -> Option<Self> {
        Some(Self {
            draft: Draft::named(0, text),
            remarks: Vec::new(),
        })
    }

    fn map<'de, A: MapAccess<'de>>(mut map: A) -> Result<Self, A::Error> {
        let (mut draft, mut remarks) = (Draft::default(), Vec::new());
        let mut given: Vec<(Field, String)> = Vec::new();
        while let Some(key) = map.next_key::<Spanned<String>>()? {
            let (line, key) = (line_of(&key), key.value);
            let mut refuse = |problem| remarks.push((line, Remark::Refused(problem)));
            let Some(field) = keys::field(&keys::normal(&key)) else {
                map.next_value::<IgnoredAny>()?;
                match keys::near_guard(&keys::normal(&key)) {
                    Some(guard) => refuse(format!(
                        "`{key}` is not a key, and ignoring it could drop a guard; did you mean `{guard}`?"
                    )),
                    None => remarks.push((line, Remark::Unknown(key))),
                }
                continue;
            };
            if let Some((_, first)) = given.iter().find(|(known, _)| *known == field) {
                refuse(format!("`{key}` means the same as `{first}`; keep one"));
            }
            given.push((field, key));
            match field {
                Field::Id => draft.id = map.next_value()?,
                Field::Name => draft.name = map.next_value()?,
                Field::Description => draft.description = map.next_value()?,
                Field::Tests => draft.tests = command(&mut map)?,
                Field::DependsOn => draft.depends_on = texts(&mut map)?.unwrap_or_default(),
                Field::Scope => match texts(&mut map)? {
                    Some(scope) if scope.is_empty() => refuse(
                        "this scope allows nothing; name a path, or leave `scope` out".into(),
                    ),
                    scope => draft.scope = scope.unwrap_or_default(),
                },
                Field::Priority => {
                    let text = map.next_value::<Option<String>>()?.unwrap_or_default();
                    match keys::priority(&text) {
                        Some(priority) => draft.priority = priority,
                        None => refuse(format!(
                            "the priority `{text}` is not high, medium, low or a whole number"
                        )),
                    }
                }
            }
        }
        Ok(Self { draft, remarks })
    }
}

#[derive(Default)]
struct Items(Vec<Spanned<Any<Item>>>);

impl Shape for Items {
    const EXPECTED: &str = "a list of tasks";

    fn list<'de, A: SeqAccess<'de>>(mut list: A) -> Result<Self, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element()? {
            if items.len() == MOST_TASKS {
                return Err(de::Error::custom("a list may hold 100,000 tasks; split it"));
            }
            items.push(item);
        }
        Ok(Self(items))
    }
}

#[derive(Default)]
struct File {
    items: Vec<Spanned<Any<Item>>>,
    allow: Vec<String>,
    setup: Option<String>,
    remarks: Vec<(usize, Remark)>,
}

impl Shape for File {
    const EXPECTED: &str = "a list of tasks, alone or under `tasks:`";

    fn list<'de, A: SeqAccess<'de>>(list: A) -> Result<Self, A::Error> {
        Ok(Self {
            items: Items::list(list)?.0,
            ..Self::default()
        })
    }

    fn map<'de, A: MapAccess<'de>>(mut map: A) -> Result<Self, A::Error> {
        let mut file = Self::default();
        while let Some(key) = map.next_key::<Spanned<String>>()? {
            let (line, key) = (line_of(&key), key.value);
            match keys::normal(&key).as_str() {
                "tasks" => {
                    let Any(Items(items)) = map.next_value()?;
                    file.items.extend(items);
                }
                "setup" => file.setup = command(&mut map)?,
                "allow" => {
                    file.allow = texts(&mut map)?.unwrap_or_default();
                    let problems = file.allow.iter().filter_map(|e| scope::check(e).err());
                    (file.remarks).extend(problems.map(|problem| (line, Remark::Refused(problem))));
                }
                other => {
                    let mut names = vec![other.to_owned()];
                    if other == "defaults" {
                        let defaults: Option<BTreeMap<String, IgnoredAny>> = map.next_value()?;
                        names.extend(defaults.iter().flatten().map(|(key, _)| keys::normal(key)));
                    } else {
                        map.next_value::<IgnoredAny>()?;
                    }
                    let remark = match names.iter().find_map(|name| keys::near_guard(name)) {
                        Some(guard) => Remark::Refused(format!(
                            "`{key}` would guard nothing here; give each task its own `{guard}`"
                        )),
                        None => Remark::Unknown(key),
                    };
                    file.remarks.push((line, remark));
                }
            }
        }
        Ok(file)
    }
}
