; The setup file. It installs for the current user, so it needs no administrator.
; makensis -DAPP=<folder that build.spec made> -DOUT=<folder for the setup file> [-DQUICK]

Unicode true
!ifdef QUICK
  SetCompressor zlib
!else
  SetCompressor /SOLID lzma
  SetCompressorDictSize 64 ; Wide enough to see that the two programs are nearly the same.
!endif

!include FileFunc.nsh
!include LogicLib.nsh
!include MUI2.nsh
!include WinVer.nsh
!include x64.nsh

!searchparse /file "..\core\__init__.py" '__version__ = "' VERSION '"'
!define RUNTIME "MineRisk-runtime"
!define CLASSES "Software\Classes"
!define LISTING "Software\Microsoft\Windows\CurrentVersion\Uninstall\MineRisk"

; Exit statuses, beyond NSIS's own 1 (cancelled) and 2 (failed).
!define STILL_RUNNING 3
!define WINDOWS_TOO_OLD 4

Name "MineRisk"
OutFile "${OUT}\MineRisk-${VERSION}-setup.exe"
RequestExecutionLevel user
ManifestDPIAware true
AllowSkipFiles off
BrandingText "MineRisk ${VERSION}"
InstallDir "$LOCALAPPDATA\Programs\MineRisk"
InstallDirRegKey HKCU "${LISTING}" "InstallLocation"

VIProductVersion "${VERSION}.0"
VIAddVersionKey "ProductName" "MineRisk"
VIAddVersionKey "ProductVersion" "${VERSION}"
VIAddVersionKey "FileDescription" "MineRisk setup"
VIAddVersionKey "FileVersion" "${VERSION}"
VIAddVersionKey "LegalCopyright" "See Licences.txt"

!define MUI_ICON "..\resources\icons\minerisk.ico"
!define MUI_UNICON "${MUI_ICON}"
!define MUI_WELCOMEFINISHPAGE_BITMAP "welcome.bmp"
!define MUI_WELCOMEPAGE_TEXT "This installs MineRisk ${VERSION} for you alone. It needs no \
  network and no administrator.$\n$\nAn earlier MineRisk is replaced. Your studies stay as they are."
!define MUI_FINISHPAGE_RUN "$INSTDIR\MineRisk.exe"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "This removes MineRisk. Your studies and their backups stay \
  on this computer."
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE "English"

!macro ForEachFileType ACTION
  !insertmacro ${ACTION} ".minerisk" "MineRisk.Study" "MineRisk study"
  !insertmacro ${ACTION} ".mrpack" "MineRisk.Pack" "MineRisk field pack"
  !insertmacro ${ACTION} ".mrreturn" "MineRisk.Return" "MineRisk return"
  ${RefreshShellIcons}
!macroend

!macro Associate SUFFIX TYPE TITLE
  WriteRegStr HKCU "${CLASSES}\${SUFFIX}" "" "${TYPE}"
  WriteRegStr HKCU "${CLASSES}\${TYPE}" "" "${TITLE}"
  WriteRegStr HKCU "${CLASSES}\${TYPE}\DefaultIcon" "" "$INSTDIR\MineRisk.exe,0"
  WriteRegStr HKCU "${CLASSES}\${TYPE}\shell\open\command" "" '"$INSTDIR\MineRisk.exe" "%1"'
!macroend

!macro Dissociate SUFFIX TYPE TITLE
  ReadRegStr $0 HKCU "${CLASSES}\${SUFFIX}" ""
  ${If} $0 == "${TYPE}" ; Another program may have taken the suffix over.
    DeleteRegKey HKCU "${CLASSES}\${SUFFIX}"
  ${EndIf}
  DeleteRegKey HKCU "${CLASSES}\${TYPE}"
!macroend

; Setup never ends the app itself: somebody may be in the middle of an interview.
!macro AwaitClosed PROGRAM
  ${DoWhile} ${FileExists} "$INSTDIR\${PROGRAM}"
    ClearErrors
    FileOpen $0 "$INSTDIR\${PROGRAM}" a ; Windows refuses this while the program runs.
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${If} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION \
        "MineRisk is running. Close it, then choose Retry." /SD IDCANCEL IDCANCEL`
      SetErrorLevel ${STILL_RUNNING}
      Quit
    ${EndIf}
  ${Loop}
!macroend

; NSIS gives the uninstaller functions of its own, so these are made twice.
!macro Removal UN
  ; Removes the folder on the stack, except for any study that somebody has saved in it.
  Function ${UN}RemoveFolder
    Exch $R0 ; folder
    Push $R1 ; search
    Push $R2 ; name
    FindFirst $R1 $R2 "$R0\*"
    ${DoWhile} $R2 != ""
      ${GetFileExt} $R2 $0
      ${Select} $0
        ${Case5} "minerisk" "minerisk-journal" "mrpack" "mrreturn" "mrbackup"
        ${CaseElse}
          ${IfNot} ${FileExists} "$R0\$R2\*.*"
            Delete "$R0\$R2"
          ${ElseIf} $R2 != "."
          ${AndIf} $R2 != ".."
            Push "$R0\$R2"
            Call ${UN}RemoveFolder
          ${EndIf}
      ${EndSelect}
      FindNext $R1 $R2
    ${Loop}
    FindClose $R1
    RMDir $R0
    Pop $R2
    Pop $R1
    Pop $R0
  FunctionEnd

  Function ${UN}RemoveApp
    !insertmacro AwaitClosed "MineRisk.exe"
    !insertmacro AwaitClosed "minerisk-cli.exe"
    Delete "$INSTDIR\MineRisk.exe"
    Delete "$INSTDIR\minerisk-cli.exe"
    Delete "$INSTDIR\Licences.txt"
    Push "$INSTDIR\${RUNTIME}"
    Call ${UN}RemoveFolder
    Push "$LOCALAPPDATA\MineRisk\Cache"
    Call ${UN}RemoveFolder
  FunctionEnd
!macroend
!insertmacro Removal ""
!insertmacro Removal "un."

Function .onInit
  ${IfNot} ${RunningX64}
  ${OrIfNot} ${AtLeastBuild} 17763 ; Windows 10 version 1809, the oldest that Qt 6 runs on.
    MessageBox MB_ICONSTOP "MineRisk needs 64-bit Windows 10 (version 1809 or later) or \
      Windows 11." /SD IDOK
    SetErrorLevel ${WINDOWS_TOO_OLD}
    Quit
  ${EndIf}
FunctionEnd

Section "MineRisk" APP_SECTION
  Call RemoveApp ; A library left from an earlier version could be loaded in place of the new one.
  SetOutPath "$INSTDIR"
  File /r "${APP}\*"
  WriteUninstaller "$INSTDIR\Uninstall.exe"

  SetOutPath "$DOCUMENTS" ; Where the shortcut starts, so that nothing is saved among the app.
  CreateShortcut "$SMPROGRAMS\MineRisk.lnk" "$INSTDIR\MineRisk.exe"
  !insertmacro ForEachFileType Associate

  WriteRegStr HKCU "${LISTING}" "DisplayName" "MineRisk"
  WriteRegStr HKCU "${LISTING}" "DisplayVersion" "${VERSION}"
  WriteRegStr HKCU "${LISTING}" "DisplayIcon" "$INSTDIR\MineRisk.exe"
  WriteRegStr HKCU "${LISTING}" "InstallLocation" "$INSTDIR"
  WriteRegStr HKCU "${LISTING}" "UninstallString" '"$INSTDIR\Uninstall.exe"'
  WriteRegStr HKCU "${LISTING}" "QuietUninstallString" '"$INSTDIR\Uninstall.exe" /S'
  WriteRegDWORD HKCU "${LISTING}" "NoModify" 1
  WriteRegDWORD HKCU "${LISTING}" "NoRepair" 1
  SectionGetSize ${APP_SECTION} $0
  WriteRegDWORD HKCU "${LISTING}" "EstimatedSize" $0

  ; The kernel is compiled for this processor, and the fonts are listed, so that the first retrain
  ; and the first chart need not wait. Should this fail, the app does it when first needed.
  DetailPrint "Preparing MineRisk for this computer. This takes a minute or two."
  nsExec::Exec /TIMEOUT=600000 '"$INSTDIR\minerisk-cli.exe" check --only kernel --only pdf'
  Pop $0
SectionEnd

Section "Uninstall"
  Call un.RemoveApp
  !insertmacro ForEachFileType Dissociate
  Delete "$SMPROGRAMS\MineRisk.lnk"
  DeleteRegKey HKCU "${LISTING}"
  Delete "$INSTDIR\Uninstall.exe"
  RMDir "$INSTDIR" ; Only if it is empty.
SectionEnd
