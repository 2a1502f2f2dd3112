//! The manual's list of VUIDs, against the cases and against the rules' source.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use super::all_cases;

/// The rules in `scoria-interface` that the layer never reports.
const LEFT_OUT: [&str; 18] = [
    // Those of a layout alone, and of buffers that are bound later, which only `scoria check` has.
    "00286", "00292", "00295", "00296", "00297", "00298", "00332", "03016", "03017", "03018", "03020", "03021", "06939",
    // Those of blocks with depth, whose formats the layer does not know.
    "00209", "01730", "07276", "07280", "07283",
];

/// A row for each set of owners that have the same rules.
fn table() -> String {
    let vuids: BTreeSet<String> = all_cases().into_iter().map(|case| case.vuid).collect();
    let mut owners_by_rule = BTreeMap::<&str, Vec<&str>>::new();
    for (owner, rule) in vuids.iter().filter_map(|vuid| vuid.strip_prefix("VUID-")?.split_once('-')) {
        owners_by_rule.entry(rule).or_default().push(owner);
    }
    let mut rows = BTreeMap::<Vec<&str>, Vec<&str>>::new();
    owners_by_rule.into_iter().for_each(|(rule, owners)| rows.entry(owners).or_default().push(rule));
    let row =
        |(owners, rules): (Vec<&str>, Vec<&str>)| format!("| `{}` | `{}` |\n", owners.join("`, `"), rules.join("`, `"));
    format!("| Owners | Rules |\n|---|---|\n{}", rows.into_iter().map(row).collect::<String>())
}

#[test]
fn the_manual_lists_the_vuids_that_have_cases() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../docs/layer.md");
    let manual = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let (prose, listed) = manual.split_at(manual.find("| Owners | Rules |").unwrap());
    if std::env::var_os("UPDATE_EXPECT").is_some() {
        return fs::write(&path, format!("{prose}{}", table())).unwrap();
    }
    assert_eq!(listed, table(), "`UPDATE_EXPECT=1` rewrites the list");
}

/// The numbers that end VUIDs: five digits before a quote.
fn rule_numbers(path: &Path, numbers: &mut BTreeSet<String>) {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().for_each(|entry| rule_numbers(&entry.unwrap().path(), numbers));
    }
    let text = fs::read_to_string(path).unwrap();
    let endings = text.split('"').filter_map(|piece| piece.rsplit('-').next());
    numbers.extend(
        endings.filter(|end| end.len() == 5 && end.bytes().all(|byte| byte.is_ascii_digit())).map(str::to_owned),
    );
}

#[test]
fn each_rule_in_the_code_has_a_case() {
    let mut numbers = BTreeSet::new();
    for folder in ["src", "../../check/interface/src"] {
        rule_numbers(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder), &mut numbers);
    }
    let cases = all_cases();
    numbers.retain(|number| !cases.iter().any(|case| case.vuid.ends_with(number)));
    assert_eq!(numbers, LEFT_OUT.map(str::to_owned).into());
}
