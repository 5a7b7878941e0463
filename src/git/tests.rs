use super::*;
use crate::test_tree::TestTree;

fn open(tree: &TestTree, work_tree: &str) -> (Root, Result<Repository, Damaged>) {
    let root = Root::new(tree.root(), &[]).unwrap();
    let repository = Repository::open(&root, &root.real.join(work_tree)).map(Option::unwrap);
    (root, repository)
}

fn configured(files: &[(&str, &str)]) -> Result<Repository, Damaged> {
    let tree = TestTree::new(files);
    let (root, repository) = open(&tree, "");
    let mut repository = repository?;
    repository.read_config(&root, &Environment { home: Some("/home/me".into()), ..Environment::default() })?;
    Ok(repository)
}

#[test]
fn a_linked_worktree_shares_its_repositorys_common_directory() {
    let tree = TestTree::new(&[
        (".git/worktrees/fix/commondir", "../..\n"),
        ("fix/.git", "gitdir: ../.git/worktrees/fix\r\n"),
    ]);
    assert_eq!(open(&tree, "fix").1.unwrap().common_dir, open(&tree, "").1.unwrap().common_dir);
}

#[test]
fn a_git_file_that_leads_nowhere_is_damaged() {
    let tree = TestTree::new(&[("a/.git", "gitdir: gone"), ("b/.git", "nonsense")]);
    assert!(open(&tree, "a").1.is_err() && open(&tree, "b").1.is_err());
}

#[test]
fn a_key_without_a_value_is_true_in_any_letter_case() {
    assert!(configured(&[(".git/config", "[CORE]\n\tignorecase\n")]).unwrap().ignores_case());
}

#[test]
fn an_included_file_counts_where_it_is_included() {
    let files = [
        (".git/config", "[core]\nexcludesFile = first\n[includeIf \"gitdir:.git\"]\npath = more"),
        (".git/more", "[core]\nexcludesFile = ~/second"),
    ];
    assert_eq!(configured(&files).unwrap().excludes_file(), Some(Path::new("/home/me/second")));
}

#[test]
fn a_file_that_includes_itself_is_damaged() {
    assert!(configured(&[(".git/config", "[include]\npath = config\npath = config")]).is_err());
}
