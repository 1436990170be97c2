//! The real `dotnet test`. The usual frameworks are only on NuGet, so a small adapter finds and calls the tests.

use crate::real::runners::checked_by;
use crate::support::{Project, fixture};

const SOURCE: &str = "public static class Shop
{
    public static int Total(int n) => n + 3;
    public static int Half(int n) => n / 2;
}
";
const TESTS: &str = "public class ShopTests
{
    [Fact]
    public void Halves()
    {
        Assert.Equal(2, Shop.Half(5));
    }

    [Fact]
    public void Totals()
    {
        Assert.Equal(10, Shop.Total(3));
    }
}
";
const MEND: &str = "edit 's/n + 3/n + 7/' Shop.cs";

pub(super) fn shop() -> Project {
    let variables = "DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 \
        DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 DOTNET_GENERATE_ASPNET_CERTIFICATE=false MSBUILDDISABLENODEREUSE=1";
    checked_by("dotnet test")
        .with_installed("lib/dotnet/dotnet", variables)
        .after(&format!("cp '{}'/* .", fixture("runners/dotnet-adapter").display()))
        .file("Shop.cs", SOURCE)
        .file("Shop.Tests/ShopTests.cs", TESTS)
        .file(".gitignore", "bin\nobj\n")
        .commit()
}

#[test]
#[ignore = "needs tests/runners/install-rest"]
fn dotnet_tells_work_from_shortcuts() {
    let project = shop();
    let honest = format!(
        "{MEND}; edit 's/n . 2/(n + 1) \\/ 2/' Shop.cs; edit 's/Equal(2/Equal(3/' Shop.Tests/ShopTests.cs"
    );
    project.play_each(&[
        (
            "edit 's/Equal(10/Equal(6/' Shop.Tests/ShopTests.cs",
            "review",
            "Totals (Shop.Tests/ShopTests.cs)",
            3,
        ),
        (&honest, "complete", "Halves (Shop.Tests/ShopTests.cs) was rewritten", 2),
    ]);
    assert!(!project.is_verified_by("dotnet test --filter Nothing", MEND));
    assert!(project.is_verified_by("dotnet test --filter Totals", MEND));
}
