use super::*;
use crate::test_tree::TestTree;

/// The tree gets what git looks for in `.git`.
fn repository_with(files: &[(&str, &str)]) -> TestTree {
    let tree = TestTree::new(files);
    tree.write(".git/HEAD", "ref: refs/heads/main\n").write(".git/objects/a", "").write(".git/refs/a", "");
    tree
}

fn look(tree: &TestTree, work_tree: &str) -> (Root, DotGit) {
    let root = Root::new(tree.root(), &[]).unwrap();
    let found = DotGit::of(&root, &root.real.join(work_tree));
    (root, found)
}

fn open(tree: &TestTree, work_tree: &str) -> (Root, Repository) {
    let (root, DotGit::Repository(repository)) = look(tree, work_tree) else { panic!("it is no repository") };
    (root, repository)
}

fn configured(files: &[(&str, &str)]) -> Result<Repository, Damaged> {
    let tree = repository_with(files);
    let (root, mut repository) = open(&tree, "");
    repository.read_config(&root, &Environment { home: Some("/home/me".into()), ..Environment::default() })?;
    Ok(repository)
}

#[test]
fn a_linked_worktree_shares_its_repositorys_common_directory() {
    let tree = repository_with(&[
        (".git/worktrees/fix/HEAD", "ref: refs/heads/fix\n"),
        (".git/worktrees/fix/commondir", "../..\n"),
        ("fix/.git", "gitdir: ../.git/worktrees/fix\r\n"),
    ]);
    assert_eq!(open(&tree, "fix").1.common_dir, open(&tree, "").1.common_dir);
}

#[test]
fn not_every_entry_named_git_is_a_repository() {
    let tree = TestTree::new(&[("a/.git", "gitdir: gone"), ("b/.git", "nonsense"), ("c/.git/config", "")]);
    assert!(matches!(
        ["a", "b", "c"].map(|name| look(&tree, name).1),
        [DotGit::Dangling, DotGit::Other, DotGit::Other]
    ));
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
