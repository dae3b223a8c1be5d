\ Fills a disk, and then waits in the middle of a save for the power to be cut.

0 value file
: start ( addr len -- )  w/o create-file throw to file ;
: finish ( -- )  file close-file throw ;
: note ( text len name len -- )  start file write-file throw finish ;
: numbers ( n addr len -- )  start 0 ?do i 0 <# #s #> file write-line throw loop finish ;

s" : greeting 4321 ;" s" boot.fs" note
s" " s" empty" note
mkdir games  mkdir "games/Old ones"
s" kept" s" games/Old ones/Grüße, with a long name.txt" note

\ The large file fills the hole that the first leaves, and goes on after the second.
3000 s" hole" numbers  3000 s" games/scores" numbers  rm hole
30000 s" games/LARGE.TXT" numbers

mkdir many
: name ( n -- addr len )  0 <# #s s" many/note number " holds #> ;
: many ( -- )  70 0 do i i name numbers loop ;  many

: save-block ( addr len n -- )  block dup 1024 blank swap move update ;
s" 11 ." 1 save-block  s" 22 ." 2 save-block  s" 300 ." 300 save-block  flush

\ The old text stays in the draft for as long as someone is reading it.
s" old text" s" saved" note  s" new text" s" newer" note
s" saved" r/o open-file throw drop  cp newer saved
.( ready) cr  key
