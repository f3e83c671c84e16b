//! Checks raw settings against the schema: letter case is forgiven, an unknown key is not.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use config::{Map, Value, ValueKind};
use schemars::generate::SchemaSettings;
use serde_json::Value as Schema;

use super::{Config, scalar};

pub fn schema() -> Schema {
    let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<Config>().to_value()
}

/// `schema`, in which the site also has every key of an account.
pub(super) fn accepted() -> Schema {
    let mut schema = schema();
    let tables = &mut schema["properties"];
    let of_account = tables["accounts"]["additionalProperties"]["properties"].clone();
    for (name, key) in of_account.as_object().into_iter().flatten() {
        tables["site"]["properties"][name] = key.clone();
    }
    schema
}

/// Lays `source` over `target`. `path` is where both stand in the config.
pub fn merge(
    target: &mut Map<String, Value>,
    source: Map<String, Value>,
    schema: &Schema,
    path: &str,
) -> Result<()> {
    let mut seen = BTreeSet::new();
    for (key, value) in source {
        let key = key.to_lowercase();
        let path = if path.is_empty() { key.clone() } else { format!("{path}.{key}") };
        let Some(schema) = schema["properties"].get(&key).or(schema.get("additionalProperties"))
        else {
            bail!("unknown key `{path}`{}", hint(&key, schema));
        };
        let merged = match value.kind {
            ValueKind::Table(inner) if has_type(schema, "object") => {
                let mut table =
                    target.remove(&key).and_then(|old| old.into_table().ok()).unwrap_or_default();
                merge(&mut table, inner, schema, &path)?;
                table.into()
            }
            _ if has_type(schema, "object") => bail!("`{path}` must be a table, such as [{path}]"),
            _ if !seen.insert(key.clone()) => {
                bail!("`{path}` is set twice, in different letter case; keep one")
            }
            _ => fit(value, schema, &path)?,
        };
        target.insert(key, merged);
    }
    Ok(())
}

fn fit(value: Value, schema: &Schema, path: &str) -> Result<Value> {
    let choices = choices(schema);
    let fit_item = |item| fit(item, &schema["items"], path);
    Ok(match value.kind {
        // The environment can only give a list as one string.
        ValueKind::String(list) if has_type(schema, "array") => {
            let items = list.split(',').map(str::trim).filter(|item| !item.is_empty());
            items.map(|item| fit_item(item.into())).collect::<Result<Vec<_>>>()?.into()
        }
        ValueKind::Array(items) if has_type(schema, "array") => {
            items.into_iter().map(fit_item).collect::<Result<Vec<_>>>()?.into()
        }
        ValueKind::String(choice) if !choices.is_empty() => {
            match choices.iter().find(|known| known.eq_ignore_ascii_case(choice.trim())) {
                Some(&known) => known.into(),
                None => bail!("`{path}` is {choice:?}; choose one of: {}", choices.join(", ")),
            }
        }
        _ if has_type(schema, "array") => bail!("`{path}` must be a list in square brackets"),
        _ => scalar::fit(value, schema, path)?,
    })
}

/// The words that an enumerated setting takes.
pub fn choices(schema: &Schema) -> Vec<&str> {
    let list = |key| schema[key].as_array().into_iter().flatten();
    let own = list("enum").chain(schema.get("const")).filter_map(Schema::as_str);
    own.chain(list("oneOf").chain(list("anyOf")).flat_map(choices)).collect()
}

pub fn has_type(schema: &Schema, name: &str) -> bool {
    schema["type"] == name
        || schema["type"].as_array().is_some_and(|types| types.iter().any(|t| t == name))
}

fn hint(key: &str, schema: &Schema) -> String {
    let known = schema["properties"].as_object().into_iter().flat_map(|keys| keys.keys());
    let nearest =
        known.max_by(|a, b| strsim::jaro_winkler(key, a).total_cmp(&strsim::jaro_winkler(key, b)));
    nearest.map(|nearest| format!("; did you mean `{nearest}`?")).unwrap_or_default()
}
