use dr_change::{Change, Content, Status, Version};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::repository::Repository;

fn utf16(text: &str) -> Vec<u8> {
    let units = std::iter::once(0xFEFF).chain(text.encode_utf16());
    units.flat_map(u16::to_le_bytes).collect()
}

#[test]
fn each_version_has_its_own_text() {
    let repository = Repository::with(&[("a", "one\n")]);
    repository.sh("echo two >a; git commit -qam two; echo three >a; git add a; echo four >a");
    let versions = [
        (Version::Tree("HEAD".into()), "two\n"),
        (Version::Index, "three\n"),
        (Version::WorkTree, "four\n"),
    ];
    for (version, text) in versions {
        let mut change = Change::read(&repository.git, "HEAD~", version).unwrap();
        assert_eq!(change.files()[0].old.text(), Some("one\n"));
        assert_eq!(change.files()[0].new.text(), Some(text));
        change.retain(|_| false);
        assert_eq!(change.read_old("a").as_deref(), Some("one\n"));
        assert_eq!(change.read_new("a").as_deref(), Some(text));
    }
}

#[test]
fn only_an_untracked_file_can_be_left_out_unread() {
    let repository = Repository::with(&[("a.log", "one\n")]);
    repository.sh("echo two >a.log; echo new >b.log; echo new >c");
    let is_log = |path: &str| path.ends_with(".log");
    let change = Change::read_without(&repository.git, "HEAD", Version::WorkTree, is_log).unwrap();
    let paths = Vec::from_iter(change.files().iter().map(|file| file.path.as_str()));
    assert_eq!(paths, ["a.log", "c"]);
}

#[test]
fn large_files_leave_room_for_the_code_after_them() {
    let repository = Repository::with(&[("a", "")]);
    let line = " ".repeat(12 << 20);
    repository.write(&["b", "c", "d", "e"].map(|name| (name, line.as_str())));
    repository.write(&[("z.py", "x = 1\n")]);
    let change = repository.change();
    let is_held = Vec::from_iter(change.files().iter().map(|file| file.new.text().is_some()));
    assert_eq!(is_held, [true, true, false, false, true]);
}

#[test]
fn every_kind_of_file_is_read_whatever_its_name() {
    let odd = "odd \"é\"\t\n b/x";
    let files = [
        (odd, "1\n"),
        ("gone", "2\n"),
        ("from", "3\n"),
        ("link", "4\n"),
        ("run", "5\n"),
    ];
    let repository = Repository::with(&files);
    repository.write(&[(odd, "1\n2"), ("picture", "\0\x01")]);
    repository
        .sh("rm gone link; git mv from to; ln -s to link; chmod +x run; : >empty; git add empty");
    let change = repository.change();
    let seen = change
        .files()
        .iter()
        .map(|file| (&*file.path, file.status, file.new.clone()));
    let expected = [
        ("empty", Status::Added, Content::Text(String::new())),
        ("gone", Status::Deleted, Content::Absent),
        ("link", Status::Modified, Content::Symlink("to".into())),
        (odd, Status::Modified, Content::Text("1\n2".into())),
        ("picture", Status::Untracked, Content::Binary { size: 2 }),
        ("run", Status::Modified, Content::Unread),
        ("to", Status::Renamed, Content::Unread),
    ];
    assert_eq!(Vec::from_iter(seen), expected);
    assert!(change.files()[6].is_pure_rename());
}

#[test]
fn text_is_shown_though_it_is_utf16_or_marked_as_binary() {
    let attributes = (".gitattributes", b"* -diff\n".to_vec());
    let before = "GO\nSELECT 1;\n";
    let repository = Repository::with(&[attributes, ("a", utf16(before)), ("b", before.into())]);
    let after = "GO\nDROP TABLE t;\n";
    repository.write(&[("a", utf16(after)), ("b", after.into())]);
    let change = repository.change();
    assert_eq!(change.files().len(), 2);
    for file in change.files() {
        assert_eq!(Vec::from_iter(file.added_lines()), [(2, "DROP TABLE t;")]);
        assert_eq!(Vec::from_iter(file.removed_lines()), [(2, "SELECT 1;")]);
    }
}

#[test]
fn line_ends_that_git_converts_are_no_change() {
    let repository =
        Repository::with(&[(".gitattributes", "* text eol=crlf\n"), ("a", "1\r\n2\r\n")]);
    repository.write(&[("a", "1\r\n3\r\n")]);
    let change = repository.change();
    assert_eq!(Vec::from_iter(change.files()[0].added_lines()), [(2, "3")]);
}

#[test]
fn a_submodule_that_is_marked_as_ignored_is_seen_to_move() {
    let repository = Repository::with(&[(
        ".gitmodules",
        "[submodule \"lib\"]\npath = lib\nignore = all\n",
    )]);
    let commit = "git -C lib commit -qm lib --allow-empty";
    repository.sh(&format!(
        "git init -q lib; {commit}; git add -f lib; git commit -qm lib; {commit}"
    ));
    let moved_to = repository.sh("git -C lib rev-parse HEAD");
    let change = repository.change();
    assert_eq!(
        change.files()[0].new,
        Content::Submodule(moved_to.trim().into())
    );
}

#[test]
fn a_file_too_large_to_hold_still_has_its_changed_lines() {
    let large = format!("{}\n", "x".repeat(1 << 20)).repeat(17);
    let repository = Repository::with(&[("a", &large)]);
    repository.write(&[("a", large + "end\n")]);
    let change = repository.change();
    let file = &change.files()[0];
    assert!(matches!(file.new, Content::TooLarge { .. }) && !file.is_cut);
    assert_eq!(Vec::from_iter(file.added_lines()), [(18, "end")]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 6, ..Default::default() })]

    #[test]
    fn git_applies_our_patch_and_gets_the_new_text(
        texts in prop::collection::vec(["((a|b|@@ |\\+\\+ |\\\\|diff --git |\r)?\n){0,14}c?"; 2], 12),
        context in 0..4_usize,
    ) {
        let names = Vec::from_iter((0..texts.len()).map(|number| format!("f{number}")));
        let side = |side: usize| {
            Vec::from_iter(names.iter().zip(&texts).map(|(name, texts)| (name.as_str(), &texts[side])))
        };
        let repository = Repository::with(&side(0));
        repository.write(&side(1));
        let change = repository.change();
        let patch: String = change.files().iter().map(|file| file.patch(context)).collect();
        repository.sh("git checkout -q .");
        repository.git.command(["apply", "--unidiff-zero"]).stdin(patch).run().unwrap();
        for (name, text) in side(1) {
            prop_assert_eq!(&std::fs::read_to_string(repository.git.root().join(name)).unwrap(), text);
            let read = change.read_new(name);
            prop_assert_eq!(read.as_ref(), Some(text));
        }
    }
}
