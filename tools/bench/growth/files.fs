\ Files and folders. These run on a FAT image as `fat`, and on a folder of the host as `folder`.

\ The top of a FAT16 disk has room for few names.
mkdir work  cd work

0 value file
create record 4096 allot
1 chan::new constant done

: close ( file -- )  close-file throw ;
: start ( -- )  s" data" r/w create-file throw to file ;
: rewind ( -- )  file close  s" data" r/w open-file throw to file ;
: put-lines ( n -- )  start 0 ?do record 99 file write-line throw loop rewind ;
: put-records ( n -- )  start 0 ?do record 4096 file write-file throw loop rewind ;
: seek ( i -- )  4096 um* file reposition-file throw ;
: get ( i -- )  seek record 4096 file read-file throw 4096 = check ;
: put ( i -- )  seek record 4096 file write-file throw ;

20000 trial: write-lines  go put-lines ;
20000 trial: read-lines  dup put-lines go 0 ?do record 100 file read-line throw check drop loop ;
20000 trial: copy  put-lines file close go s" cp data copy" evaluate ;
20000 trial: slurp  put-lines go s" data" slurp-file 2drop ;
1000 trial: read-backwards  dup put-records go dup 0 ?do 1- dup get loop drop ;
1000 trial: read-scattered  dup put-records go dup 0 ?do i over scatter get loop drop ;
1000 trial: write-backwards  start go dup 0 ?do 1- dup put loop drop file close ;
1000 trial: write-scattered  dup put-records go dup 0 ?do i over scatter put loop drop file close ;
500 trial: grow-by-steps  start go 0 ?do i 4096 um* file resize-file throw loop ;
500 trial: shrink-by-steps  dup put-records go dup 0 ?do 1- dup 4096 um* file resize-file throw loop drop ;
300 trial: reopen-and-append  start go 0 ?do rewind i put loop ;
300 trial: flush-each-record  start go 0 ?do i put file flush-file throw loop ;
500 trial: many-writers
  start go dup [: record 99 file write-line throw 0 done chan::send ;] children drop
  0 ?do done chan::recv drop loop ;
20000 trial: include-long-file
  start 0 ?do s" 1 drop" file write-line throw loop file close go s" data" included ;

: name ( i -- addr len )  s" a long file name " rot numbered ;
: short-name ( i -- addr len )  s" F" rot numbered ;
: touch ( addr len -- )  w/o create-file throw close ;
: touch-all ( n -- )  0 ?do i name touch loop ;

200 trial: fill-a-folder  go touch-all ;
200 trial: fill-a-folder-with-short-names  go 0 ?do i short-name touch loop ;
200 trial: fill-a-folder-with-folders  go 0 ?do s" mkdir folder-number-" i numbered evaluate loop ;
200 trial: find-files  dup touch-all go dup 0 ?do i over scatter name r/o open-file throw close loop drop ;
200 trial: miss-files  dup touch-all go 0 ?do i short-name file-status check drop loop ;
200 trial: remove-files  dup touch-all go 0 ?do i name delete-file throw loop ;
200 trial: rename-files  dup touch-all go 0 ?do i name record place record count i short-name rename-file throw loop ;
100 trial: save-files  s" data" touch go 0 ?do s" cp data copy-number-" i numbered evaluate loop ;
200 trial: list-a-folder  touch-all go 5 0 do s" ls" evaluate loop ;
200 trial: require-files  dup touch-all go 0 ?do i name required loop ;
200 trial: require-files-again  dup touch-all dup 0 ?do i name required loop go 0 ?do i name required loop ;
40 trial: open-files
  {: n :} n touch-all go 10 0 do n 0 do i name r/o open-file throw loop n 0 do close loop loop ;
40 trial: deep-folders
  0 ?do s" mkdir d cd d" evaluate loop s" data" touch go 200 0 do s" data" file-status throw drop loop ;

: change ( i -- )  block 1024 blank update ;
1000 trial: write-blocks  go 0 ?do i change loop flush ;
1000 trial: write-blocks-backwards  go dup 0 ?do 1- dup change loop drop flush ;
1000 trial: read-blocks-scattered  dup 0 ?do i change loop flush go dup 0 ?do i over scatter block drop loop drop ;
1000 trial: load-blocks  dup 1+ 0 do i change loop flush go 1 swap thru ;
