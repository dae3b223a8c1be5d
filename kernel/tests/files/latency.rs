//! However long a call takes, it gives way as it goes, and a timeout ends it.

use hadris_fat::FatKind;
use holdall_kernel::{
    fs::{self, Access, Fat, FileSystem, RamDisk},
    testing::Machine,
    time::Duration,
};

use crate::rig::{Rig, faults, path, small_card};

#[test]
fn a_timeout_ends_each_long_job_on_time() {
    let card = small_card(FatKind::Fat32);
    let setup = r#"s" zeros" w/o create-file throw  dup 8000000. rot resize-file throw  close-file throw
        mkdir d  : touch 0 <# #s s" d/note number " holds #> w/o create-file throw close-file throw ;
        :noname 400 0 do i touch loop ; execute"#;
    assert!(
        Rig::new(&card)
            .machine
            .shell()
            .run(setup)
            .ends_with("ok.\n")
    );
    for job in [
        "4294967295. f resize-file",
        "4000000000. f reposition-file  pad 1 f write-file",
        "0. f resize-file",
        "7999999. f reposition-file  pad 1 f read-file",
        "4000000 allocate throw 4000000 f read-line",
        r#"s" zeros" included"#,
        r#"s" d/missing" file-status"#,
        r#"s" ls d" evaluate"#,
        r#"s" cp zeros copy" evaluate"#,
        r#"f close-file  s" zeros" delete-file"#,
    ] {
        let card = card.duplicate();
        let rig = Rig::new(&card);
        let shell = rig.machine.shell();
        shell.run(&format!(
            r#"s" zeros" r/w open-file throw value f  : job {job} ;"#
        ));
        let printed = shell.run("time::ms  ' job 20 task::timeout .  time::ms swap - 22 < .");
        assert_eq!(printed, "-4001 -1 ok.\n", "{job}");
        shell.run("f close-file drop  df");
        assert_eq!(faults(&card), [], "{job}");
    }
}

/// The scheduler's ticks are all that takes time here, so this must have given way many times.
#[test]
fn a_large_folder_gives_way_even_when_it_is_all_in_memory() {
    let machine = Machine::new();
    let kernel = machine.kernel().clone();
    fs::mount(&kernel, Fat::new(&kernel, RamDisk::formatted(64 << 20)));
    machine.block_on(async move {
        let (files, folder) = (FileSystem::of(&kernel).unwrap(), path("d"));
        files.make_folder(&folder).await.unwrap();
        let names = Vec::from_iter((0..2000).map(|number| format!("{number:04}")));
        for number in 0..2000 {
            let name = folder.join(&names[number * 7 % 2000]).unwrap();
            files.create(&name, Access::Write).await.unwrap();
        }
        let listed = files.list(&folder).await.unwrap();
        assert!(listed.iter().map(|entry| &entry.name).eq(&names));
        let soon = Duration::from_millis(1);
        assert!(kernel.timeout(soon, files.list(&folder)).await.is_err());
    });
}

/// Counting this card's free clusters takes dozens of transfers, none of which waits.
#[test]
fn a_device_that_never_waits_gives_a_busy_task_a_turn_for_each_transfer() {
    let machine = Machine::new();
    let kernel = machine.kernel();
    fs::mount(kernel, Fat::new(kernel, RamDisk::formatted(64 << 20)));
    let printed = machine.shell().run(
        "1000 chan::new constant turns  : busy begin 1 turns chan::send task::yield again ; \
         : taken 0 begin turns chan::try_recv while + repeat ;  ' busy spawn  df taken .",
    );
    let turns = printed.split_whitespace().nth_back(1).unwrap();
    assert!(turns.parse::<u32>().unwrap() > 50, "{printed}");
}
