; The installer. installer/windows/package defines VERSION, OUT, ICON, FILES (the folder to install), SIZE (in
; kilobytes), REMOVALS (a file that removes exactly what that folder holds) and INPUTS (one that lists extensions).

Unicode true
Target amd64-unicode
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor /SOLID lzma

!include MUI2.nsh
!include LogicLib.nsh
!include WinVer.nsh

!define CLASSES Software\Classes
!define ENTRY Software\Microsoft\Windows\CurrentVersion\Uninstall\Cairn
!define OPEN '"$INSTDIR\cairn-gui.exe" "%1"'

Name Cairn
OutFile "${OUT}"
InstallDir $LOCALAPPDATA\Programs\Cairn
InstallDirRegKey HKCU "${ENTRY}" InstallLocation

VIProductVersion ${VERSION}.0
VIAddVersionKey ProductName Cairn
VIAddVersionKey FileDescription "Cairn's installer"
VIAddVersionKey FileVersion ${VERSION}
VIAddVersionKey ProductVersion ${VERSION}
VIAddVersionKey LegalCopyright "Apache License 2.0"

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_RUN $INSTDIR\cairn-gui.exe
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

!macro FAIL words
  MessageBox MB_OK|MB_ICONSTOP "${words}" /SD IDOK
  SetErrorLevel 2
  Quit
!macroend

; A running program cannot be opened for writing, nor replaced.
!macro REQUIRE_CLOSED program
  ${If} ${FileExists} "$INSTDIR\${program}"
    ClearErrors
    FileOpen $0 "$INSTDIR\${program}" a
    ${If} ${Errors}
      !insertmacro FAIL "Cairn is running. Close it, and try again."
    ${EndIf}
    FileClose $0
  ${EndIf}
!macroend

; Explorer then lists Cairn under "Open with", and every default stays.
!macro OFFER extension
  WriteRegNone HKCU ${CLASSES}\.${extension}\OpenWithProgids Cairn.Input
!macroend

!macro WITHDRAW extension
  DeleteRegValue HKCU ${CLASSES}\.${extension}\OpenWithProgids Cairn.Input
  DeleteRegKey /ifempty HKCU ${CLASSES}\.${extension}\OpenWithProgids
  DeleteRegKey /ifempty HKCU ${CLASSES}\.${extension}
!macroend

!macro FOR_EACH_INPUT action
  !include "${INPUTS}"
!macroend

!macro TELL_EXPLORER
  !define /redef SHCNE_ASSOCCHANGED 0x08000000
  System::Call "shell32::SHChangeNotify(i ${SHCNE_ASSOCCHANGED}, i 0, p 0, p 0)"
!macroend

Function .onInit
  ; Earlier ones lack the UTF-8 code page.
  ${IfNot} ${AtLeastBuild} 18362
    !insertmacro FAIL "Cairn needs Windows 10, version 1903, or newer."
  ${EndIf}
FunctionEnd

Section
  !insertmacro REQUIRE_CLOSED cairn.exe
  !insertmacro REQUIRE_CLOSED cairn-gui.exe

  ; Only the older version knows which files are its own.
  ReadRegStr $0 HKCU "${ENTRY}" InstallLocation
  ${If} $0 == $INSTDIR
  ${AndIf} ${FileExists} $INSTDIR\uninstall.exe
    ExecWait '"$INSTDIR\uninstall.exe" /S _?=$INSTDIR'
  ${EndIf}

  ClearErrors
  SetOutPath $INSTDIR
  File /r "${FILES}/*"
  WriteUninstaller $INSTDIR\uninstall.exe
  ${If} ${Errors}
    !insertmacro FAIL "Cairn could not be written to $INSTDIR. Choose another folder, or free some space."
  ${EndIf}
  CreateShortcut $SMPROGRAMS\Cairn.lnk $INSTDIR\cairn-gui.exe

  WriteRegStr HKCU ${CLASSES}\Cairn.Input "" "Image for Cairn"
  WriteRegStr HKCU ${CLASSES}\Cairn.Input\shell\open\command "" '${OPEN}'
  !insertmacro FOR_EACH_INPUT OFFER
  WriteRegStr HKCU ${CLASSES}\Cairn.Recipe "" "Cairn recipe"
  WriteRegStr HKCU ${CLASSES}\Cairn.Recipe\DefaultIcon "" $INSTDIR\cairn-gui.exe,0
  WriteRegStr HKCU ${CLASSES}\Cairn.Recipe\shell\open\command "" '${OPEN}'
  WriteRegNone HKCU ${CLASSES}\.cairn\OpenWithProgids Cairn.Recipe
  ReadRegStr $0 HKCR .cairn ""
  ReadRegStr $1 HKCU ${CLASSES}\.cairn ""
  ${If} "$0$1" == ""
    WriteRegStr HKCU ${CLASSES}\.cairn "" Cairn.Recipe
    WriteRegStr HKCU ${CLASSES}\.cairn "Content Type" application/x-cairn-recipe
  ${EndIf}
  !insertmacro TELL_EXPLORER

  WriteRegStr HKCU "${ENTRY}" DisplayName Cairn
  WriteRegStr HKCU "${ENTRY}" DisplayVersion ${VERSION}
  WriteRegStr HKCU "${ENTRY}" DisplayIcon $INSTDIR\cairn-gui.exe
  WriteRegStr HKCU "${ENTRY}" Publisher "The Cairn project"
  WriteRegStr HKCU "${ENTRY}" InstallLocation $INSTDIR
  WriteRegStr HKCU "${ENTRY}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKCU "${ENTRY}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD HKCU "${ENTRY}" EstimatedSize ${SIZE}
  WriteRegDWORD HKCU "${ENTRY}" NoModify 1
  WriteRegDWORD HKCU "${ENTRY}" NoRepair 1
SectionEnd

; The user's settings and unsaved work stay.
Section Uninstall
  !insertmacro REQUIRE_CLOSED cairn.exe
  !insertmacro REQUIRE_CLOSED cairn-gui.exe
  !include "${REMOVALS}"
  Delete $INSTDIR\uninstall.exe
  RMDir $INSTDIR

  ; A later install in another folder has taken over the rest.
  ReadRegStr $0 HKCU "${ENTRY}" InstallLocation
  ${If} $0 == $INSTDIR
    Delete $SMPROGRAMS\Cairn.lnk
    !insertmacro FOR_EACH_INPUT WITHDRAW
    ReadRegStr $0 HKCU ${CLASSES}\.cairn ""
    ${If} $0 == Cairn.Recipe
      DeleteRegValue HKCU ${CLASSES}\.cairn ""
      DeleteRegValue HKCU ${CLASSES}\.cairn "Content Type"
    ${EndIf}
    DeleteRegValue HKCU ${CLASSES}\.cairn\OpenWithProgids Cairn.Recipe
    DeleteRegKey /ifempty HKCU ${CLASSES}\.cairn\OpenWithProgids
    DeleteRegKey /ifempty HKCU ${CLASSES}\.cairn
    DeleteRegKey HKCU ${CLASSES}\Cairn.Input
    DeleteRegKey HKCU ${CLASSES}\Cairn.Recipe
    DeleteRegKey HKCU "${ENTRY}"
    !insertmacro TELL_EXPLORER
  ${EndIf}
SectionEnd
